package dev.isorun.internal.fork.base;

import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Windows gives a program one line, which the program splits by itself, and {@link ProcessBuilder}
 * does not quote all that needs it. On other systems, each method returns what it is given.
 */
public final class WindowsCommands {
  /** Whether this is Windows. Outside this package, ask {@code OperatingSystem} instead. */
  static final boolean APPLY = File.separatorChar == '\\';

  private static final Pattern BATCH_FILE = Pattern.compile("(?is).*\\.(cmd|bat)");
  private static final int LONGEST_LINE_OF_CMD = 8191;

  private WindowsCommands() {}

  /** The words to give a {@link ProcessBuilder}, so that the program gets this command. */
  public static List<String> exact(List<String> command) {
    return APPLY ? quoted(command) : command;
  }

  static List<String> quoted(List<String> command) {
    if (BATCH_FILE.matcher(command.get(0)).matches()) {
      return throughCmd(command);
    }
    // A word in quotes is passed on as it is. java.exe would expand a bare wildcard.
    return Stream.concat(
            Stream.of(command.get(0)),
            command.stream()
                .skip(1)
                .map(word -> word.matches("(?s).*[\"*?].*") ? Shell.quoteForWindows(word) : word))
        .toList();
  }

  private static List<String> throughCmd(List<String> command) {
    String line = Shell.CMD.join(command);
    if (line.length() > LONGEST_LINE_OF_CMD - 100 || line.lines().count() > 1) {
      throw new UsageException(
          "cannot run %s: cmd.exe takes no line break, and at most %d characters. Move the long values to a file, such as .mvn/maven.config or gradle.properties"
              .formatted(command.get(0), LONGEST_LINE_OF_CMD));
    }
    return List.of(
        System.getenv().getOrDefault("ComSpec", "cmd.exe"),
        "/d",
        "/v:off",
        "/s",
        "/c",
        '"' + line + '"');
  }

  /** The files that may be meant by a program's name or path, in the order to try them. */
  public static Stream<String> fileNames(String program) {
    if (!APPLY) {
      return Stream.of(program);
    }
    // Beside mvn.cmd lies mvn, a script for another system, which Java takes for executable.
    return program.matches("(?is).*\\.(exe|com|cmd|bat)")
        ? Stream.of(program)
        : Stream.of(".com", ".exe", ".bat", ".cmd").map(program::concat);
  }
}
