package dev.isorun.internal.gradle.task;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.gradle.internal.serialize.PlaceholderException;

/** Makes an exception of a stack trace, since Gradle's reports take only those. */
final class PrintedException {
  private static final Pattern HEADING = Pattern.compile("(?s)([\\w.$]+\\.[\\w$]+)(?:: (.*))?");
  private static final Pattern FRAME =
      Pattern.compile("(?m)^\tat (?:\\S*/)?(\\S+)\\.([^.(]+)\\(([^:)]*)(?::(\\d+))?\\)$");

  private PrintedException() {}

  /** An exception that prints as the trace does. A crash or a timeout has only a message. */
  static Throwable parse(String trace, String message) {
    String[] parts = trace.split("\nCaused by: ", 2);
    String heading = parts[0].split("\n\tat ", 2)[0];
    Throwable cause = parts.length > 1 ? parse(parts[1], "") : null;
    Matcher named = HEADING.matcher(heading);
    Throwable thrown =
        named.matches()
            ? new PlaceholderException(named.group(1), named.group(2), null, heading, null, cause)
            : new PlaceholderException(
                AssertionError.class.getName(), message, null, message, null, cause);
    List<StackTraceElement> frames = new ArrayList<>();
    for (Matcher frame = FRAME.matcher(parts[0]); frame.find(); ) {
      int line = frame.group(4) == null ? -1 : Integer.parseInt(frame.group(4));
      frames.add(new StackTraceElement(frame.group(1), frame.group(2), frame.group(3), line));
    }
    thrown.setStackTrace(frames.toArray(new StackTraceElement[0]));
    return thrown;
  }
}
