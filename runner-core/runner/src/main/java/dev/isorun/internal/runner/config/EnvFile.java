package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a dotenv file. Nothing in it is expanded or run. */
public final class EnvFile {
  private static final Pattern NOTHING = Pattern.compile("\\h*+(?:#[^\n]*+)?\n");
  private static final Pattern UNSET = Pattern.compile("\\h*+unset\\h++([^=#\n]++)(?=[#\n])");
  private static final Pattern BARE_EXPORT = Pattern.compile("\\h*+export\\h++[^=#\n]++(?=[#\n])");
  private static final Pattern NAME = Pattern.compile("\\h*+(export\\h++(?!=))?([^=\n]*+)=");
  private static final Pattern BEFORE_QUOTE = Pattern.compile("\\h*+(?=[\"'])");
  private static final Pattern UNQUOTED = Pattern.compile("[^\n]*?(?=\\h#|\n)");
  private static final Pattern SECOND_ASSIGNMENT = Pattern.compile("\\h[A-Za-z_]\\w*=");

  private final String text;
  private final Map<String, @Nullable String> variables = new TreeMap<>();
  private int position;

  private EnvFile(String text) {
    this.text = text + "\n";
  }

  /** The file's variables; null for one that it unsets. A later line wins. */
  public static Map<String, @Nullable String> read(Path file) {
    EnvFile parser = new EnvFile(TextFile.read(file));
    while (parser.position < parser.text.length()) {
      int start = parser.position;
      try {
        parser.statement();
      } catch (UsageException e) {
        long line = 1 + parser.text.chars().limit(start).filter(c -> c == '\n').count();
        throw new UsageException(file + ":" + line + ": " + e.getMessage());
      }
    }
    return Collections.unmodifiableMap(parser.variables);
  }

  private void statement() {
    // "export NAME" passes on what is set already, which happens anyway.
    if (take(NOTHING) != null || take(BARE_EXPORT) != null) {
      return;
    }
    Matcher unset = take(UNSET);
    if (unset != null) {
      for (String name : unset.group(1).split("\\h+")) {
        variables.put(EnvAssignments.checkName(name), null);
      }
      return;
    }
    Matcher assignment = take(NAME);
    if (assignment == null) {
      // The line is not quoted back: it may be part of a secret.
      throw new UsageException("this line has no '=': write NAME=value, unset NAME or # comment");
    }
    String name = EnvAssignments.checkName(assignment.group(2).strip());
    String value =
        take(BEFORE_QUOTE) != null ? quoted(name) : unquoted(name, assignment.group(1) != null);
    variables.put(name, EnvAssignments.checkValue(name, value));
  }

  private String unquoted(String name, boolean exported) {
    Matcher rest = take(UNQUOTED);
    String value = rest == null ? "" : rest.group().strip();
    if (exported && SECOND_ASSIGNMENT.matcher(value).find()) {
      throw new UsageException(
          "this may be one variable or several: quote the value of "
              + name
              + ", or give each its own line");
    }
    return value;
  }

  private String quoted(String name) {
    StringBuilder value = new StringBuilder();
    // Quoted parts join up as in a shell, which writes an apostrophe as 'it'\''s'.
    while (true) {
      if (text.startsWith("\\'", position)) {
        value.append('\'');
        position += 2;
      } else if (text.charAt(position) == '"' || text.charAt(position) == '\'') {
        quotedPart(name, value);
      } else if (take(NOTHING) != null) {
        return value.toString();
      } else {
        throw new UsageException(
            "text follows the closing quote of " + name + ": quote the whole value");
      }
    }
  }

  private void quotedPart(String name, StringBuilder value) {
    char quote = text.charAt(position++);
    while (position < text.length() - 1) {
      char c = text.charAt(position++);
      if (c == quote) {
        return;
      }
      int escape = c == '\\' && quote == '"' ? "nrt\"\\$`".indexOf(text.charAt(position)) : -1;
      if (escape >= 0) {
        position++;
      }
      value.append(escape >= 0 ? "\n\r\t\"\\$`".charAt(escape) : c);
    }
    throw new UsageException("the value of " + name + " has no closing " + quote);
  }

  private @Nullable Matcher take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(position, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    position = matcher.end();
    return matcher;
  }
}
