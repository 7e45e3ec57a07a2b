package dev.isorun.internal.fork.gtest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.model.Verdict;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows what GoogleTest's printer writes to stdout. Only that tells which case is running, what
 * failed before a crash, and what failed in a suite's set-up or tear-down.
 */
final class ConsoleLog {
  private static final int LONGEST_LINE = 4096;
  private static final int LONGEST_MESSAGE = 4096;
  private static final int MOST_MESSAGES = 100;
  private static final Pattern COLOUR = Pattern.compile("\u001b\\[[0-9;]*m");

  /** Not anchored, because a test's own output need not end with a line break. */
  private static final Pattern BANNER =
      Pattern.compile(
          "\\[( RUN      |       OK |  FAILED  |  SKIPPED | DISABLED |-{10}|={10})] (.*)");

  private static final Pattern SUITE_OPENS =
      Pattern.compile("\\d+ tests? from (.+?)(, where .*)?(?<! ms total\\))");
  private static final Pattern ASSERTION =
      Pattern.compile("(.+:\\d+|.*unknown file): (Failure|Skipped)");

  /** The messages of one case, or of what ran around a suite or around all suites. */
  static class Part {
    final List<StringBuilder> failures = new ArrayList<>();
    final List<StringBuilder> skips = new ArrayList<>();

    List<String> failures() {
      return failures.stream().map(text -> text.toString().strip()).toList();
    }

    List<String> skips() {
      return skips.stream().map(text -> text.toString().strip()).toList();
    }
  }

  /** A case that has started. */
  static final class Case extends Part {
    /** Null until it has ended. A failure stays, also if a case of this name runs again. */
    Verdict.@Nullable Kind kind;

    private boolean hasFailed;

    /** The offset in stdout just after its last line. */
    long end;
  }

  final Part global = new Part();
  final Map<String, Part> suites = new HashMap<>();

  /** By {@code Suite.Case}, in the order in which they started. */
  final Map<String, Case> cases = new LinkedHashMap<>();

  private final Set<String> expected;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final byte[] buffer = new byte[4096];
  private @Nullable String suite;
  private @Nullable String running;
  private @Nullable StringBuilder message;
  private @Nullable StringBuilder firstFailure;
  private long offset;
  private boolean progressed;

  /** Lines about other cases than {@code expected} are a test's own output. */
  ConsoleLog(Set<String> expected) {
    this.expected = expected;
  }

  /** Reads what was appended, and tells whether the run, a suite or a case began or ended. */
  boolean follow(Path stdout) throws IOException {
    progressed = false;
    long length = stdout.toFile().length();
    if (length > offset) {
      try (InputStream in = Files.newInputStream(stdout)) {
        in.skip(offset);
        // Only up to the length seen, or a test that prints without end would never time out.
        for (int count = in.read(buffer);
            count > 0;
            count = offset < length ? in.read(buffer) : 0) {
          take(count);
        }
      }
    }
    return progressed;
  }

  private void take(int count) {
    int from = 0;
    for (int i = 0; i <= count; i++) {
      if (i == count || buffer[i] == '\n') {
        line.write(buffer, from, Math.min(i - from, LONGEST_LINE - line.size()));
        offset += Math.min(i + 1, count) - from;
        from = i + 1;
        if (i < count) {
          accept(line.toString(UTF_8));
          line.reset();
        }
      }
    }
  }

  private void accept(String printed) {
    String text = printed.indexOf('\u001b') < 0 ? printed : COLOUR.matcher(printed).replaceAll("");
    if (text.contains("] ")) {
      Matcher banner = BANNER.matcher(text);
      if (banner.find()) {
        message = null;
        onBanner(banner.group(1).strip(), banner.group(2));
        return;
      }
    }
    if (text.endsWith(": Failure") || text.endsWith(": Skipped")) {
      onAssertion(text);
    } else if (message != null && message.length() < LONGEST_MESSAGE) {
      message.append(text).append('\n');
    }
  }

  private void onAssertion(String text) {
    Matcher assertion = ASSERTION.matcher(text);
    if (!assertion.matches()) {
      return;
    }
    Part part = running == null ? around() : cases.getOrDefault(running, new Case());
    boolean failure = assertion.group(2).equals("Failure");
    List<StringBuilder> messages = failure ? part.failures : part.skips;
    message = new StringBuilder(assertion.group(1)).append(": ");
    if (messages.size() < MOST_MESSAGES) {
      messages.add(message);
    }
    if (failure && firstFailure == null) {
      firstFailure = message;
    }
  }

  private void onBanner(String label, String rest) {
    if (running != null) {
      Case current = cases.get(running);
      Verdict.Kind kind =
          switch (label) {
            case "OK" -> Verdict.Kind.PASSED;
            case "FAILED" -> Verdict.Kind.FAILED;
            case "SKIPPED" -> Verdict.Kind.SKIPPED;
            default -> null;
          };
      String after = rest.startsWith(running) ? rest.substring(running.length()) : "other";
      if (current != null
          && kind != null
          && (after.isEmpty() || after.startsWith(" (") || after.startsWith(", where "))) {
        current.hasFailed |= kind == Verdict.Kind.FAILED;
        current.kind = current.hasFailed ? Verdict.Kind.FAILED : kind;
        current.end = offset;
        running = null;
        progressed = true;
      }
    } else if (label.equals("RUN") && expected.contains(rest)) {
      running = rest;
      cases.computeIfAbsent(rest, name -> new Case()).kind = null;
      progressed = true;
    } else if (label.startsWith("-") || label.startsWith("=")) {
      Matcher opens = SUITE_OPENS.matcher(rest);
      suite = opens.matches() ? opens.group(1) : null;
      progressed = true;
    }
  }

  private Part around() {
    return suite == null ? global : suites.computeIfAbsent(suite, name -> new Part());
  }

  /** The suite that has started and not ended, if any. */
  @Nullable String suite() {
    return suite;
  }

  /** The case that has started and not ended, if any. */
  @Nullable String running() {
    return running;
  }

  /** The first failure of the process, wherever it was. */
  @Nullable String firstFailure() {
    return firstFailure == null ? null : firstFailure.toString().strip();
  }
}
