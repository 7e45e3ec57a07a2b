package dev.isorun.internal.runner.select;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code [module::]class[#method[(types)]][[i]...][@config][{K=a}]}, with wildcards. */
final class PatternParser {
  private static final String REGEX = "%regex[";

  /** A method as IDEs copy it: a package, classes that start with a capital, and the method. */
  private static final Pattern DOTTED =
      Pattern.compile(
          "((?:[a-z_]\\w*\\.)*)([A-Z][\\w$]*(?:\\.[A-Z][\\w$]*)*)\\.([\\w$*?]+(?:[(\\[@{].*)?)");

  /** GoogleTest's name for a case, such as {@code Sizes/Ring.Sends/2}, with any id around it. */
  private static final Pattern SUITE_DOT_CASE =
      Pattern.compile("((?:[^#@{]*::)?[^.#@{]+)\\.((?!(?:java|class)$)[^.#@{]+(?:[@{].*)?)");

  private static final Pattern WORDS = Pattern.compile("[^,\\s] +[^,\\s]");
  private static final Pattern NAMED =
      Pattern.compile("(?:(\\S+?)::)?(?:([\\w$.*/]*)#)?(.+)", Pattern.DOTALL);

  private final String text;
  private String rest;

  private PatternParser(String text, String toParse) {
    this.text = text;
    this.rest = toParse;
  }

  /** Each way to read the text: {@code a.B.c} is a class, or a method of {@code a.B}. */
  static List<TestPattern> parse(String text) {
    try {
      if (text.startsWith(REGEX)) {
        return List.of(regex(text));
      }
      TestPattern asWritten = new PatternParser(text, text).parse();
      Matcher dotted = DOTTED.matcher(text);
      if (dotted.matches()) {
        String method = dotted.group(1) + dotted.group(2).replace('.', '$') + "#" + dotted.group(3);
        return List.of(asWritten, new PatternParser(text, method).parse());
      }
      Matcher gtest = SUITE_DOT_CASE.matcher(text);
      return gtest.matches()
          ? List.of(
              asWritten,
              new PatternParser(text, gtest.group(1) + "#" + gtest.group(2))
                  .parse()
                  .forGoogleTest())
          : List.of(asWritten);
    } catch (PatternSyntaxException e) {
      throw invalid(text, e.getDescription());
    }
  }

  /**
   * Reads the whole text as {@code [module::][class#]display name[@config][{K=a}]}, in which the
   * name needs no escapes. Empty if it has no space between two words, and so is no such name.
   */
  static List<TestPattern> displayNames(String text) {
    if (text.startsWith("!") || text.startsWith(REGEX) || !WORDS.matcher(text).find()) {
      return List.of();
    }
    // What looks like a config or a cell may also be the end of the name.
    return Stream.of(TestId.parse(text), TestId.verbatim(text))
        .flatMap(id -> Stream.ofNullable(displayName(text, id)))
        .toList();
  }

  private static @Nullable TestPattern displayName(String text, TestId id) {
    Matcher parts = NAMED.matcher(id.withoutCell().withoutConfig().toString());
    if (!parts.matches()) {
      return null;
    }
    String cell = text.substring(id.withoutCell().toString().length());
    return new TestPattern(
        text,
        false,
        parts.group(1) == null ? null : TestId.unescape(parts.group(1)),
        parts.group(2) == null || parts.group(2).isEmpty() ? null : classes(parts.group(2)),
        null,
        Pattern.compile(regexOf(parts.group(3), "."), Pattern.DOTALL),
        null,
        null,
        List.of(),
        id.config(),
        cell.isEmpty() ? List.of() : split(cell.substring(1, cell.length() - 1), ','));
  }

  /** Splits at a delimiter that is neither escaped nor inside brackets of any kind. */
  static List<String> split(String text, char delimiter) {
    List<String> parts = new ArrayList<>();
    int from = 0;
    for (int at = find(text, "" + delimiter, 0); at >= 0; at = find(text, "" + delimiter, from)) {
      parts.add(text.substring(from, at));
      from = at + 1;
    }
    parts.add(text.substring(from));
    return parts;
  }

  private static int find(String text, String wanted, int from) {
    int depth = 0;
    for (int i = from; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\\') {
        i++;
      } else if (depth == 0 && text.startsWith(wanted, i)) {
        return i;
      } else if ("([{".indexOf(c) >= 0) {
        depth++;
      } else if (")]}".indexOf(c) >= 0) {
        depth = Math.max(0, depth - 1);
      }
    }
    return -1;
  }

  private static TestPattern regex(String text) {
    if (!text.endsWith("]")) {
      throw invalid(text, "it lacks the closing ]");
    }
    String[] parts = text.substring(REGEX.length(), text.length() - 1).split("#", 2);
    Pattern classes = parts[0].isEmpty() ? null : Pattern.compile(parts[0]);
    Pattern methods = parts.length == 1 ? null : Pattern.compile(parts[1]);
    return new TestPattern(
        text, false, null, classes, null, methods, null, null, List.of(), null, List.of());
  }

  private TestPattern parse() {
    int separator = find(rest, "::", 0);
    String module = separator < 0 ? null : TestId.unescape(rest.substring(0, separator));
    rest = rest.substring(separator < 0 ? 0 : separator + 2);
    String axes = cutBracketed("{", "}");
    List<String> cell = axes == null ? List.of() : split(axes, ',');
    String config = cut("@");
    config = config == null ? null : TestId.unescape(config);
    TestId indexed = TestId.parse(rest);
    if (indexed.indices().contains(0)) {
      throw invalid(text, "indices count from 1");
    }
    rest = indexed.upTo(0).toString();
    if (rest.startsWith("[engine:")) {
      return new TestPattern(
          text, false, module, null, null, null, null, rest, indexed.indices(), config, cell);
    }
    String types = cutBracketed("(", ")");
    String method = cut("#");
    int nested = rest.indexOf('$');
    return new TestPattern(
        text,
        false,
        module,
        rest.isEmpty() ? null : classes(rest),
        nested > 0 ? classes(rest.substring(0, nested)) : null,
        method == null || method.isEmpty() ? null : methods(method),
        types == null ? null : types.replace(" ", ""),
        null,
        indexed.indices(),
        config,
        cell);
  }

  /** Takes the delimiter and what follows it off the end. */
  private @Nullable String cut(String delimiter) {
    int at = find(rest, delimiter, 0);
    if (at < 0) {
      return null;
    }
    String tail = rest.substring(at + 1);
    rest = rest.substring(0, at);
    return tail;
  }

  private @Nullable String cutBracketed(String open, String close) {
    String tail = cut(open);
    if (tail != null && !tail.endsWith(close)) {
      throw invalid(text, "it should end the part after " + open + " with " + close);
    }
    return tail == null ? null : tail.substring(0, tail.length() - 1);
  }

  private static Pattern classes(String glob) {
    String path = glob.replaceFirst("\\.(java|class)$", "");
    String below = "";
    if (path.endsWith(".*")) {
      // Any extension after a path; after a dotted name, also all that is in the package.
      below = path.contains("/") ? "" : "(?:/.*)?";
      path = path.substring(0, path.length() - 2);
    }
    path = path.endsWith("/") ? path + "**" : path;
    return Pattern.compile("(?:.*/)?" + regexOf(path.replace('.', '/'), "[^/]") + below);
  }

  private static Pattern methods(String globs) {
    // A name may itself hold a plus, as those of Kotlin and Spock do.
    return Pattern.compile(
        Stream.concat(Stream.of(globs), split(globs, '+').stream())
            .map(glob -> regexOf(glob, "."))
            .collect(Collectors.joining("|")),
        Pattern.DOTALL);
  }

  private static String regexOf(String glob, String anyChar) {
    StringBuilder regex = new StringBuilder();
    for (int i = 0; i < glob.length(); i++) {
      char c = glob.charAt(i);
      if (glob.startsWith("**/", i)) {
        regex.append("(?:.*/)?");
        i += 2;
      } else if (glob.startsWith("**", i)) {
        regex.append(".*");
        i++;
      } else if (c == '*' || c == '?') {
        regex.append(anyChar).append(c == '*' ? "*" : "");
      } else {
        char literal = c == '\\' && i + 1 < glob.length() ? glob.charAt(++i) : c;
        regex.append(literal < 128 && !Character.isLetterOrDigit(literal) ? "\\" : "");
        regex.append(literal);
      }
    }
    return regex.toString();
  }

  private static UsageException invalid(String text, String reason) {
    return new UsageException("'" + text + "' is not a test pattern or id: " + reason);
  }
}
