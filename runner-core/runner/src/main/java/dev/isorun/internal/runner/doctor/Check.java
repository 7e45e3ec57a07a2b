package dev.isorun.internal.runner.doctor;

import java.util.List;

/**
 * One thing that was looked for.
 *
 * @param notes details of what was found, or the fix
 */
public record Check(State state, String name, String summary, List<String> notes) {
  /** The result of a check. */
  public enum State {
    FOUND,
    /** It is not installed. Only the features that use it are affected. */
    MISSING,
    /** It is there, and does not work. */
    PROBLEM
  }

  static Check found(String name, String summary) {
    return new Check(State.FOUND, name, summary, List.of());
  }

  /** The first line of {@code text} is the summary. */
  static Check of(State state, String name, String text) {
    List<String> lines = text.strip().lines().toList();
    return lines.isEmpty()
        ? new Check(state, name, "", List.of())
        : new Check(state, name, lines.get(0), lines.subList(1, lines.size()));
  }
}
