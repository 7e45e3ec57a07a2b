package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code bisect} or {@code audit} found out about one test.
 *
 * @param culprits the ids of the tests whose running first changes its verdict
 * @param state what the culprits left changed
 * @param failure the test's failure message
 * @param cures sentences on code or settings that would end the dependence
 * @param notes sentences on how far the rest can be relied on
 */
public record Finding(
    Kind kind,
    String test,
    List<String> culprits,
    String repro,
    List<State> state,
    @Nullable String failure,
    List<String> cures,
    List<String> notes) {

  /** A file that is read may lack any field. */
  public Finding {
    requireNonNull(kind, "kind");
    requireNonNull(test, "test");
    culprits = List.copyOf(requireNonNullElse(culprits, List.of()));
    repro = requireNonNullElse(repro, "");
    state = List.copyOf(requireNonNullElse(state, List.of()));
    cures = List.copyOf(requireNonNullElse(cures, List.of()));
    notes = List.copyOf(requireNonNullElse(notes, List.of()));
  }

  /** How the test depends on others. */
  public enum Kind implements JsonOutput.Keyed {
    VICTIM("passes alone, and fails after its culprits"),
    BRITTLE("fails alone, and passes after its culprits"),
    EXTERNAL("fails after its culprits, even when they ran in another JVM"),
    CONCURRENT("fails only while its culprits run in other JVMs"),
    INCIDENTAL("changes its verdict after unrelated tests, so none is at fault"),
    FLAKY("passes and fails in the same order"),
    ALWAYS_FAILS("fails in every order that was tried");

    private final String meaning;

    Kind(String meaning) {
      this.meaning = meaning;
    }

    /** Completes a sentence that starts with the test. */
    public String meaning() {
      return meaning;
    }
  }

  /** What restoring just one piece of state did to the verdict. */
  public enum Confirmation implements JsonOutput.Keyed {
    CONFIRMED,
    NO_EFFECT,
    NOT_RESTORABLE
  }

  /**
   * A static field, or a piece of JVM-wide state, that changed.
   *
   * @param path from the field to the value inside it that differs
   * @param before null where it is not known
   * @param detail more about the change, such as the size of the map whose entry it is
   * @param changedAt the line of a culprit that last changed it, as in a stack trace
   */
  public record State(
      String name,
      @Nullable String path,
      @Nullable String before,
      @Nullable String after,
      Confirmation confirmation,
      @Nullable String detail,
      @Nullable String changedAt) {
    public State {
      requireNonNull(name, "name");
      requireNonNull(confirmation, "confirmation");
    }
  }
}
