package dev.isorun.internal.tuning.explain;

import dev.isorun.internal.tuning.Ruling;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that RCCL decides.
 *
 * @param value a name, a number or a boolean; null if it cannot be known from the rules
 * @param variables the set variables that had a say
 */
public record Decision(
    @Nullable Object value, Source source, List<String> variables, String reason) {

  /** What decides. */
  public enum Source {
    RULE("rule"),
    VARIABLE("variable"),
    DEFAULT("default"),
    COST_MODEL("costModel"),
    UNKNOWN("unknown"),
    ERROR("error");

    private final String label;

    Source(String label) {
      this.label = label;
    }

    @Override
    public String toString() {
      return label;
    }
  }

  /** A rule's answer, which is put down to a variable if one had a say. */
  static Decision of(Object value, Ruling<?> ruling) {
    return new Decision(
        value,
        ruling.variables().isEmpty() ? Source.RULE : Source.VARIABLE,
        ruling.variables(),
        ruling.reason());
  }

  /** The same, with more to its reason. */
  Decision and(String remark) {
    return new Decision(value, source, variables, reason + "; " + remark);
  }

  /** The same, with more variables that had a say. */
  Decision given(List<String> more) {
    return new Decision(
        value,
        source,
        Stream.concat(variables.stream(), more.stream()).distinct().toList(),
        reason);
  }
}
