package dev.isorun.internal.fork.model;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.worker.protocol.TestId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a test declares for its own fork, with the test API's annotations.
 *
 * @param env a null value unsets
 * @param matrix the values of each of its own axes; a null value unsets
 */
public record DeclaredSettings(
    Map<String, @Nullable String> env,
    boolean clearEnv,
    List<String> jvmArgs,
    @Nullable Duration timeout,
    Map<String, List<@Nullable String>> matrix,
    Needs needs) {
  private static final int MOST_CELLS = 10_000;
  private static final Pattern RANK_VARIABLE =
      Pattern.compile("(\\d{1,4}):([^=]+)=(.*)", Pattern.DOTALL);

  /**
   * Reads declarations, which are names and values in turn; a later one wins. Other releases of the
   * API write them too, so a name never changes its meaning.
   *
   * @throws UsageException if one is malformed, or is the API's own complaint
   */
  public static DeclaredSettings parse(List<String> declarations) {
    Reader reader = new Reader();
    for (int i = 0; i + 1 < declarations.size(); i += 2) {
      reader.read(declarations.get(i), declarations.get(i + 1));
    }
    return reader.settings();
  }

  /** Whether the test asks for its own JVM and sets nothing else. */
  public boolean isEmpty() {
    return equals(parse(List.of()));
  }

  /** Every combination of its axes; one empty cell if it has none. */
  public List<SortedMap<String, @Nullable String>> cells() {
    List<SortedMap<String, @Nullable String>> cells = List.of(new TreeMap<>());
    for (Map.Entry<String, List<@Nullable String>> axis : matrix.entrySet()) {
      List<SortedMap<String, @Nullable String>> longer = new ArrayList<>();
      for (SortedMap<String, @Nullable String> cell : cells) {
        for (String value : axis.getValue()) {
          SortedMap<String, @Nullable String> next = new TreeMap<>(cell);
          next.put(axis.getKey(), value);
          longer.add(next);
        }
      }
      cells = longer;
    }
    return cells;
  }

  private static final class Reader {
    private final Map<String, @Nullable String> env = new TreeMap<>();
    private final List<String> jvmArgs = new ArrayList<>();
    private final Map<String, List<@Nullable String>> matrix = new TreeMap<>();
    private final Map<String, Integer> resources = new TreeMap<>();
    private final Map<Integer, Map<String, String>> rankEnv = new TreeMap<>();
    private final Map<String, String> single = new HashMap<>();
    private List<@Nullable String> axis = new ArrayList<>();

    void read(String name, String value) {
      switch (name) {
        case "forked" -> {}
        case "error" -> throw new UsageException(value);
        case "env" -> {
          int equals = value.indexOf('=');
          if (equals < 1) {
            throw new UsageException(
                "@Env(\""
                    + value
                    + "\") is malformed: write NAME=value, or NAME= for an empty value");
          }
          fix(value.substring(0, equals), value.substring(equals + 1));
        }
        case "unset" -> fix(value, null);
        case "axis" -> {
          axis = new ArrayList<>();
          env.remove(variable(value));
          matrix.put(value, axis);
        }
        case "value" -> {
          String cell = value.equals(TestId.UNSET) ? null : value;
          if (!axis.contains(cell)) {
            axis.add(cell);
          }
        }
        case "jvmArg" -> jvmArgs.add(value);
        case "resource" -> resources.putAll(Map.ofEntries(Needs.amount(value)));
        case "rankEnv" -> {
          Matcher parts = RANK_VARIABLE.matcher(value);
          if (!parts.matches()) {
            throw new UsageException(
                "'" + value + "' is not a variable of one rank: write 0:NAME=value");
          }
          rankEnv
              .computeIfAbsent(Integer.valueOf(parts.group(1)), rank -> new TreeMap<>())
              .put(variable(parts.group(2)), parts.group(3));
        }
        case "clearEnv",
            "timeout",
            "gpus",
            "exclusive",
            "minRanks",
            "maxRanks",
            "powerOfTwo",
            "minNodes",
            "maxNodes",
            "mpi" ->
            single.put(name, value);
        default ->
            throw new UsageException(
                "this isorun does not know the test API's setting '" + name + "': update isorun");
      }
    }

    private void fix(String name, @Nullable String value) {
      if (value != null && value.indexOf(0) >= 0) {
        throw new UsageException(
            "the variable " + name + " holds a NUL character, which no process can be given");
      }
      env.put(variable(name), value);
      matrix.remove(name);
    }

    private static String variable(String name) {
      if (name.isEmpty() || name.chars().anyMatch(c -> c == '=' || c <= ' ')) {
        throw new UsageException(
            "'" + name + "' is not the name of a variable: it needs one without '=' or spaces");
      }
      return name;
    }

    DeclaredSettings settings() {
      long cells = 1;
      for (Map.Entry<String, List<@Nullable String>> each : matrix.entrySet()) {
        cells *= each.getValue().size();
        if (cells == 0) {
          throw new UsageException(
              "@EnvMatrix gives " + each.getKey() + " no values: name at least one");
        }
        if (cells > MOST_CELLS) {
          throw new UsageException("@EnvMatrix makes over 10,000 cells: use fewer values");
        }
      }
      if (number("gpus", 0) < 0) {
        throw new UsageException("a test cannot take " + single.get("gpus") + " GPUs");
      }
      String timeout = single.get("timeout");
      Needs needs =
          new Needs(
              ranks(),
              single.containsKey("gpus") ? number("gpus", 0) : null,
              resources,
              flag("exclusive") ? Boolean.TRUE : null);
      return new DeclaredSettings(
          env,
          flag("clearEnv"),
          jvmArgs,
          timeout == null ? null : Durations.parse(timeout),
          matrix,
          needs);
    }

    private @Nullable RankNeeds ranks() {
      if (!single.containsKey("minRanks")) {
        if (!rankEnv.isEmpty() || single.containsKey("minNodes") || flag("mpi")) {
          throw new UsageException("it has settings for ranks, and no ranks: add withRanks");
        }
        return null;
      }
      return new RankNeeds(
          number("minRanks", 1),
          number("maxRanks", RankNeeds.MOST_RANKS),
          flag("powerOfTwo"),
          number("minNodes", 1),
          number("maxNodes", RankNeeds.MOST_RANKS),
          flag("mpi"),
          rankEnv);
    }

    private int number(String name, int otherwise) {
      String text = single.get(name);
      return text == null ? otherwise : Integer.parseInt(text);
    }

    private boolean flag(String name) {
      return "true".equals(single.get(name));
    }
  }
}
