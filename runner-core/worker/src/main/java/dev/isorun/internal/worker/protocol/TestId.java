package dev.isorun.internal.worker.protocol;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A test's id: {@code [module::]name[[i]...][@config][{K=a,L=b}]}. Only this class builds, escapes
 * and parses ids; elsewhere they travel as the text that {@link #toString} gives.
 *
 * <p>The name is {@code class[#method[(types)]]}, a program's name, or the JUnit unique id of a
 * test that has no method. A worker knows only the name and the indices, and the runner adds the
 * rest. Every fork loads this class, so it uses no regular expressions or lambdas.
 */
public final class TestId {
  private static final String RUNNER_PREFIX = "[engine:junit-vintage]/[runner:";

  /** Stands for an unset variable in a cell, in a matrix and in a config file. */
  public static final String UNSET = "<unset>";

  private static final String DELIMITERS = "\\#()[]@{},";
  private static final String UNIQUE_ID = "[engine:";
  private static final int MAX_DIGITS = 9;

  // Each part is kept as it is written, with its delimiters; an absent part is empty.
  private final String module;
  private final String name;
  private final List<Integer> indices;
  private final String config;
  private final String cell;

  private TestId(String module, String name, List<Integer> indices, String config, String cell) {
    this.module = module;
    this.name = name;
    this.indices = Collections.unmodifiableList(indices);
    this.config = config;
    this.cell = cell;
  }

  /** The id of a class, or of anything else that has a single name. */
  public static TestId named(String name) {
    return verbatim(escape(name, ""));
  }

  /** {@code types} are the method's parameter types, with commas between them. */
  public static TestId ofMethod(String className, String methodName, String types) {
    String name = escape(className, "") + "#" + escape(methodName, "");
    return verbatim(types.isEmpty() ? name : name + "(" + types + ")");
  }

  /** The id of a program or a JUnit unique id, whose text is not escaped. */
  public static TestId verbatim(String name) {
    return new TestId("", name, Collections.emptyList(), "", "");
  }

  /** Takes any text apart, so that {@link #toString} gives the same text back. */
  public static TestId parse(String id) {
    int nameStart = 0;
    int at = -1;
    int brace = -1;
    for (int i = skipUniqueId(id, 0); i < id.length(); i++) {
      char c = id.charAt(i);
      if (c == '\\') {
        i++;
      } else if (nameStart == 0 && at < 0 && brace < 0 && id.startsWith("::", i)) {
        nameStart = i + 2;
        i = skipUniqueId(id, nameStart) - 1;
      } else if (c == '{' && id.endsWith("}")) {
        brace = i;
      } else if (c == '@' && brace < 0) {
        at = i;
      } else if (c == '#' || c == ')' || c == ']') {
        // A config or a cell has these escaped, so what came before was a program's name.
        at = -1;
        brace = -1;
      }
    }
    int cellStart = brace < 0 ? id.length() : brace;
    int configStart = at < 0 ? cellStart : at;
    List<Integer> indices = new ArrayList<>();
    int end = configStart;
    for (int open = indexStart(id, end); open > nameStart; open = indexStart(id, end)) {
      indices.add(0, Integer.valueOf(id.substring(open + 1, end - 1)));
      end = open;
    }
    return new TestId(
        id.substring(0, nameStart),
        id.substring(nameStart, end),
        indices,
        id.substring(configStart, cellStart),
        id.substring(cellStart));
  }

  /** Returns where a unique id that starts at {@code from} ends. JUnit encodes brackets in one. */
  private static int skipUniqueId(String id, int from) {
    if (!id.startsWith(UNIQUE_ID, from)) {
      return from;
    }
    int close = id.indexOf(']', Math.max(from, id.lastIndexOf("]/[") + 1));
    return close < 0 ? id.length() : close + 1;
  }

  /** Where the index that ends just before {@code end} starts; -1 if there is none. */
  private static int indexStart(String id, int end) {
    if (end < 3 || id.charAt(end - 1) != ']') {
      return -1;
    }
    int open = end - 2;
    while (open > 0 && id.charAt(open) >= '0' && id.charAt(open) <= '9') {
      open--;
    }
    int digits = end - 2 - open;
    boolean padded = digits > 1 && id.charAt(open + 1) == '0';
    return id.charAt(open) == '[' && digits > 0 && digits <= MAX_DIGITS && !padded ? open : -1;
  }

  /** The whole id of what a worker calls {@code workerId}. A null value in the cell is unset. */
  public static String whole(
      @Nullable String module,
      String workerId,
      @Nullable String config,
      Map<String, @Nullable String> cell) {
    return (module == null ? "" : escape(module, "") + "::")
        + workerId
        + (config == null ? "" : "@" + escape(config, ""))
        + (cell.isEmpty() ? "" : "{" + String.join(",", axes(cell)) + "}");
  }

  /** Each {@code K=a} of a cell, as it is written in an id. */
  public static List<String> axes(Map<String, @Nullable String> cell) {
    List<String> axes = new ArrayList<>();
    for (Map.Entry<String, @Nullable String> axis : cell.entrySet()) {
      String value = axis.getValue();
      axes.add(escape(axis.getKey(), "=") + "=" + (value == null ? UNSET : escape(value, "=<")));
    }
    return axes;
  }

  /** Puts a backslash before each delimiter of an id, and before each of {@code more}. */
  public static String escape(String part, String more) {
    StringBuilder escaped = new StringBuilder(part.length());
    for (int i = 0; i < part.length(); i++) {
      char c = part.charAt(i);
      if (DELIMITERS.indexOf(c) >= 0 || more.indexOf(c) >= 0 || part.startsWith("::", i)) {
        escaped.append('\\');
      }
      escaped.append(c);
    }
    return escaped.toString();
  }

  /** The opposite of {@link #escape}. */
  public static String unescape(String part) {
    StringBuilder plain = new StringBuilder(part.length());
    for (int i = 0; i < part.length(); i++) {
      plain.append(part.charAt(part.charAt(i) == '\\' && i + 1 < part.length() ? ++i : i));
    }
    return plain.toString();
  }

  /** The part between the module and the indices, with its escapes. */
  public String name() {
    return name;
  }

  /** Whether the name is a JUnit unique id. */
  public boolean isUniqueId() {
    return name.startsWith(UNIQUE_ID);
  }

  /** Which invocation it is, counted from 1: 2 and 3 for {@code Foo#bar[2][3]}. */
  public List<Integer> indices() {
    return indices;
  }

  /** The name after the last {@code @}; null if there is none. */
  public @Nullable String config() {
    return config.isEmpty() ? null : unescape(config.substring(1));
  }

  /** The id of an invocation beneath this one. */
  public TestId at(List<Integer> further) {
    List<Integer> all = new ArrayList<>(indices);
    all.addAll(further);
    return new TestId(module, name, all, config, cell);
  }

  /** The id with only its first {@code depth} indices. */
  public TestId upTo(int depth) {
    return new TestId(module, name, indices.subList(0, depth), config, cell);
  }

  /** The ids above this invocation, nearest first, ending with that of its method. */
  public List<TestId> ancestors() {
    List<TestId> ancestors = new ArrayList<>();
    for (int depth = indices.size() - 1; depth >= 0; depth--) {
      ancestors.add(upTo(depth));
    }
    return ancestors;
  }

  /** For a unique id: the ids of the containers around it, nearest first. */
  public List<TestId> containers() {
    List<TestId> containers = new ArrayList<>();
    for (int end = name.lastIndexOf("]/[");
        isUniqueId() && end > 0;
        end = name.lastIndexOf("]/[", end - 1)) {
      containers.add(
          new TestId(module, name.substring(0, end + 1), Collections.emptyList(), config, cell));
    }
    return containers;
  }

  /**
   * For what a JUnit 4 runner reports beside a class's tests, such as Mockito's unused stubbings:
   * the id of that class. Only running the whole class repeats it.
   */
  public Optional<TestId> reportingClass() {
    int end = name.indexOf("]/[", RUNNER_PREFIX.length());
    return name.startsWith(RUNNER_PREFIX) && name.startsWith("]/[dynamic:", end)
        ? Optional.of(
            new TestId(
                module,
                named(name.substring(RUNNER_PREFIX.length(), end)).name,
                Collections.emptyList(),
                config,
                cell))
        : Optional.empty();
  }

  /** The binary name of a class, then those of the classes that enclose it. */
  public static List<String> classAndEnclosing(String className) {
    List<String> names = new ArrayList<>();
    for (int end = className.length(); end > 0; end = className.lastIndexOf('$', end - 1)) {
      names.add(className.substring(0, end));
    }
    return names;
  }

  /** The id of the test API's config with this name, for a method that makes configs. */
  public TestId withConfig(String configName) {
    return new TestId(module, name, indices, "@" + escape(configName, ""), cell);
  }

  public TestId withoutConfig() {
    return new TestId(module, name, indices, "", cell);
  }

  public TestId withoutCell() {
    return new TestId(module, name, indices, config, "");
  }

  /** The id of the class that the method is in, in the same module, config and cell. */
  public TestId ofItsClass() {
    return new TestId(module, name.substring(0, classEnd()), Collections.emptyList(), config, cell);
  }

  /** For people to read: the id without its class's package. */
  public String shortened() {
    int end = classEnd();
    int start = 0;
    for (int i = 0;
        i < end && (name.charAt(i) == '.' || Character.isJavaIdentifierPart(name.charAt(i)));
        i++) {
      start = name.charAt(i) == '.' && i + 1 < end ? i + 1 : start;
    }
    return new TestId(module, name.substring(start), indices, config, cell).toString();
  }

  /** What follows the class and its {@code #}; the whole id if it has no method. */
  public String withinClass() {
    int end = classEnd();
    return end == name.length()
        ? toString()
        : new TestId("", name.substring(end + 1), indices, config, cell).toString();
  }

  /** The indices, config and cell, as they are written. */
  public String suffixes() {
    return new TestId("", "", indices, config, cell).toString();
  }

  private int classEnd() {
    for (int i = skipUniqueId(name, 0); i < name.length(); i++) {
      if (name.charAt(i) == '\\') {
        i++;
      } else if (name.charAt(i) == '#') {
        return i;
      }
    }
    return name.length();
  }

  /** The entry for this id, or else for the nearest id above it. */
  public <T> @Nullable T findIn(Map<String, T> byId) {
    for (int depth = indices.size(); depth >= 0; depth--) {
      T found = byId.get(upTo(depth).toString());
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TestId && other.toString().equals(toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    StringBuilder id = new StringBuilder(module).append(name);
    for (int index : indices) {
      id.append('[').append(index).append(']');
    }
    return id.append(config).append(cell).toString();
  }
}
