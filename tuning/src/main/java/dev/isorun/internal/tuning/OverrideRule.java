package dev.isorun.internal.tuning;

import dev.isorun.tuning.Algorithm;
import dev.isorun.tuning.Choice;
import dev.isorun.tuning.CostTable;
import dev.isorun.tuning.Protocol;
import dev.isorun.tuning.Result;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code rcclOverrideProtocol} and {@code rcclOverrideAlgorithm}, which mirror each other. */
public record OverrideRule<E extends Enum<E>>(String variable, Class<E> type) {
  public static final OverrideRule<Protocol> PROTOCOL =
      new OverrideRule<>("RCCL_OVERRIDE_PROTO", Protocol.class);
  public static final OverrideRule<Algorithm> ALGORITHM =
      new OverrideRule<>("RCCL_OVERRIDE_ALGO", Algorithm.class);

  /** What the variable names; empty if it is absent or names nothing. */
  public Optional<E> forced(Map<String, String> env) {
    return Names.find(type, env.getOrDefault(variable, ""));
  }

  public Choice apply(
      Map<String, String> env,
      CostTable costs,
      @Nullable Algorithm algorithm,
      @Nullable Protocol protocol) {
    E forced = forced(env).orElse(null);
    if (forced == null) {
      return new Choice(
          env.containsKey(variable) ? Result.INVALID_USAGE : Result.SUCCESS, algorithm, protocol);
    }
    Algorithm row = forced instanceof Algorithm named ? named : algorithm;
    Protocol column = forced instanceof Protocol named ? named : protocol;
    if (row == null || column == null) {
      // RCCL reads outside its table here.
      return new Choice(Result.INVALID_ARGUMENT, algorithm, protocol);
    }
    return costs.allows(row, column)
        ? new Choice(Result.SUCCESS, row, column)
        : new Choice(Result.INTERNAL_ERROR, algorithm, protocol);
  }
}
