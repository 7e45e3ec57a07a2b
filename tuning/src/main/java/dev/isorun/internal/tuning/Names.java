package dev.isorun.internal.tuning;

import dev.isorun.tuning.DataType;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds enum constants by RCCL's names for them. */
public final class Names {
  private static final Map<String, DataType> TYPE_ALIASES =
      Map.ofEntries(
          Map.entry("char", DataType.INT8),
          Map.entry("int", DataType.INT32),
          Map.entry("half", DataType.FLOAT16),
          Map.entry("float", DataType.FLOAT32),
          Map.entry("double", DataType.FLOAT64),
          Map.entry("fp16", DataType.FLOAT16),
          Map.entry("fp32", DataType.FLOAT32),
          Map.entry("fp64", DataType.FLOAT64),
          Map.entry("bf16", DataType.BFLOAT16),
          Map.entry("fp8e4m3", DataType.FLOAT8_E4M3),
          Map.entry("fp8e5m2", DataType.FLOAT8_E5M2));

  private Names() {}

  /** Matches as {@code strcasecmp} does: only ASCII letters have a case. */
  public static <E extends Enum<E>> Optional<E> find(Class<E> type, String name) {
    boolean ascii = name.chars().allMatch(c -> c < 128);
    return Arrays.stream(type.getEnumConstants())
        .filter(constant -> ascii && constant.toString().equalsIgnoreCase(name))
        .findFirst();
  }

  /** A data type by its name or a usual alias, such as {@code half} or {@code bf16}. */
  public static Optional<DataType> dataType(String name) {
    return find(DataType.class, name)
        .or(() -> Optional.ofNullable(TYPE_ALIASES.get(name.toLowerCase(Locale.ROOT))));
  }

  public static <E extends Enum<E>> String list(Class<E> type) {
    return list(EnumSet.allOf(type));
  }

  public static String list(Collection<?> items) {
    return items.stream().map(String::valueOf).collect(Collectors.joining(", "));
  }
}
