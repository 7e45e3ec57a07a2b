package dev.isorun.internal.runner.console;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stack traces cut down to what the user wrote. Reports keep the whole trace. */
public final class Traces {
  private static final int MOST_LINES = 60;
  private static final Pattern FRAME = Pattern.compile("\\s+at (?:\\S*/(?!0x|\\d))?(\\S+\\(.*)");
  private static final Pattern MACHINERY =
      Pattern.compile(
          "(org\\.junit|junit\\.framework|org\\.testng|org\\.opentest4j|"
              + "io\\.kotest|kotlinx?\\.coroutines|org\\.spockframework|org\\.codehaus\\.groovy|io\\.cucumber|com\\.tngtech\\.archunit|"
              + "dev\\.isorun\\.internal\\.(?!suites)"
              + "|jdk\\.internal\\.reflect|sun\\.reflect|java\\.lang\\.reflect|java\\.lang\\.invoke).*");
  private static final Pattern JDK = Pattern.compile("(java|javax|jdk|sun)\\..*");
  private static final Pattern THREAD = Pattern.compile("\\R\\R(?=\")");

  private Traces() {}

  /** Of a thread dump, the test's thread stays, and any other that runs the user's code. */
  public static List<String> trim(String trace) {
    String[] parts = trace.startsWith("\"") ? THREAD.split(trace) : new String[] {trace};
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      List<String> part = parts[i].lines().toList();
      if (part.stream().anyMatch(Traces::isUsers)) {
        lines.addAll(usersFrames(part));
      } else if (i == 0) {
        lines.addAll(part);
      }
    }
    if (lines.size() <= MOST_LINES) {
      return lines;
    }
    List<String> shown = new ArrayList<>(lines.subList(0, MOST_LINES / 2));
    shown.add("\t[... " + (lines.size() - MOST_LINES) + " lines ...]");
    shown.addAll(lines.subList(lines.size() - MOST_LINES / 2, lines.size()));
    return shown;
  }

  /** JDK frames stay where the user's code called them, as they tell what threw or blocks. */
  private static List<String> usersFrames(List<String> lines) {
    List<String> kept = new ArrayList<>();
    boolean reachedUser = false;
    for (String line : lines) {
      Matcher frame = FRAME.matcher(line);
      if (!frame.matches()) {
        reachedUser = false;
        if (!line.matches("\\s+\\.\\.\\. \\d+ more")) {
          kept.add(line);
        }
      } else if (isUsers(line)) {
        reachedUser = true;
        kept.add(line);
      } else if (!reachedUser && !MACHINERY.matcher(frame.group(1)).matches()) {
        kept.add(line);
      }
    }
    return kept;
  }

  private static boolean isUsers(String line) {
    Matcher frame = FRAME.matcher(line);
    return frame.matches()
        && !MACHINERY.matcher(frame.group(1)).matches()
        && !JDK.matcher(frame.group(1)).matches();
  }
}
