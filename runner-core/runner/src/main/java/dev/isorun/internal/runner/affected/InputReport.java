package dev.isorun.internal.runner.affected;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** One fork's record, for people. */
public final class InputReport {
  private final PassRecord record;
  private final List<Input> inputs;
  private final Predicate<Input> changed;

  /** {@code inputs} include those of its template. */
  InputReport(PassRecord record, List<Input> inputs, Predicate<Input> changed) {
    this.record = record;
    this.inputs =
        inputs.stream()
            .distinct()
            .sorted(Comparator.comparing(Input::kind).thenComparing(Input::name))
            .toList();
    this.changed = changed;
  }

  /** The text completes "because ...". */
  public String ranBecause() {
    return record.ranBecause();
  }

  public int tests() {
    return record.tests().size();
  }

  /** The variables and properties that it has read, as in a {@link Touch}. */
  public List<String> settings() {
    return inputs.stream().filter(input -> input.kind() == Input.SETTING).map(Input::name).toList();
  }

  /**
   * A line for each input, and one for each method. Without {@code all}, no absent file has one.
   */
  public List<String> lines(boolean all) {
    List<String> lines = new ArrayList<>();
    for (Input input : inputs) {
      boolean absent = input.state().equals(FileStates.ABSENT);
      boolean hasChanged = changed.test(input);
      if (hasChanged || all || !absent) {
        lines.add(
            (hasChanged ? "changed  " : "         ")
                + input.describe()
                + (absent ? " (absent)" : ""));
        if (input.kind() == Input.CLASS) {
          input
              .methods()
              .forEach(
                  method -> lines.add("           " + method.substring(0, method.indexOf('('))));
        }
      }
    }
    return lines;
  }
}
