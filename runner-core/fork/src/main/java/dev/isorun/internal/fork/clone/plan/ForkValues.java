package dev.isorun.internal.fork.clone.plan;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a clone is given as it starts, so that forks which differ only in them share a
 * template. A fork's other settings are its {@link TemplateKey}.
 *
 * @param variables a null value unsets
 * @param properties the system properties that name the slot
 */
public record ForkValues(Map<String, @Nullable String> variables, Map<String, String> properties) {
  /** The variables that the loader, libc or the JVM read as a process starts. */
  private static final Pattern READ_AT_START =
      Pattern.compile(
          "(LD|MALLOC|GLIBC|LC|JAVA|_JAVA|JDK)_.*|LANG|LANGUAGE|LOCPATH|NLSPATH|GCONV_PATH|TZ|TZDIR"
              + "|HOME|PATH|CLASSPATH|TMPDIR|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS");

  /** The one system property that goes on the command line, where the JDK reads it unseen. */
  private static final String TEMPORARY = "java.io.tmpdir";

  public static ForkValues of(Jvm fork) {
    return new ForkValues(fork.environment().variables(), fork.systemProperties())
        .only(
            name -> !READ_AT_START.matcher(name).matches(),
            name ->
                SlotPlaceholder.isIn(fork.systemProperties().get(name)) && !name.equals(TEMPORARY));
  }

  /** Those that a template has read, and has seen other values for. */
  public ForkValues misreadBy(TemplateKey template, Touches touched) {
    Jvm jvm = template.jvm();
    return only(
        name ->
            touched.hasSetting(Touch.Kind.SETTING_READ, name)
                && !Objects.equals(variables.get(name), jvm.environment().get(name)),
        name ->
            touched.hasSetting(Touch.Kind.SETTING_READ, Touch.PROPERTY + name)
                && !jvm.systemProperties().containsKey(name));
  }

  private ForkValues only(Predicate<String> variable, Predicate<String> property) {
    ForkValues kept = new ForkValues(new TreeMap<>(variables), new TreeMap<>(properties));
    kept.variables.keySet().removeIf(variable.negate());
    kept.properties.keySet().removeIf(property.negate());
    return kept;
  }

  public List<String> names() {
    return Stream.concat(variables.keySet().stream(), properties.keySet().stream()).toList();
  }

  boolean includes(ForkValues other) {
    return variables.entrySet().containsAll(other.variables.entrySet())
        && properties.entrySet().containsAll(other.properties.entrySet());
  }
}
