package dev.isorun.internal.tuning;

import dev.isorun.tuning.Algorithm;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Protocol;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The syntax of {@code NCCL_PROTO} and {@code NCCL_ALGO}: {@code [collective:][^]name,...;...}. */
public record NameList<E extends Enum<E>>(String variable, Class<E> type) {
  public static final NameList<Protocol> PROTOCOLS = new NameList<>("NCCL_PROTO", Protocol.class);
  public static final NameList<Algorithm> ALGORITHMS = new NameList<>("NCCL_ALGO", Algorithm.class);

  /**
   * What the variable leaves on for a collective; empty, with the fault as reason, if it is
   * invalid.
   */
  public Ruling<Optional<Set<E>>> enabled(Map<String, String> env, Collective collective) {
    String[] entries = env.getOrDefault(variable, "").split(";");
    EnumSet<E> enabled = EnumSet.allOf(type);
    boolean applied = false;
    for (int i = 0; i < entries.length; i++) {
      if (entries[i].isEmpty()) {
        continue;
      }
      List<String> parts = tokens(entries[i], ":");
      // Nothing but colons crashes RCCL.
      if (parts.isEmpty() || (parts.size() == 1 && i > 0)) {
        return invalid(
            "'"
                + entries[i]
                + "' needs the form collective:names; only names at the very start may stand alone");
      }
      Optional<Collective> prefix =
          Names.find(Collective.class, parts.get(0)).filter(Collective::isTunable);
      if (parts.size() > 1 && prefix.isEmpty()) {
        return invalid(
            "'"
                + parts.get(0)
                + "' is none of "
                + Names.list(EnumSet.range(Collective.BROADCAST, Collective.ALL_REDUCE)));
      }
      String names = parts.get(parts.size() > 1 ? 1 : 0);
      boolean inverted = names.startsWith("^");
      EnumSet<E> listed = EnumSet.noneOf(type);
      for (String name : tokens(names.substring(inverted ? 1 : 0), ",")) {
        Optional<E> constant = Names.find(type, name);
        if (constant.isEmpty()) {
          return invalid("'" + name + "' is none of " + Names.list(type));
        }
        listed.add(constant.get());
      }
      if (collective.isTunable() && prefix.orElse(collective) == collective) {
        enabled = inverted ? EnumSet.complementOf(listed) : listed;
        applied = true;
      }
    }
    return new Ruling<>(
        Optional.of(Collections.unmodifiableSet(enabled)),
        variable + " leaves " + (enabled.isEmpty() ? "nothing" : Names.list(enabled)) + " on",
        applied ? List.of(variable) : List.of());
  }

  private Ruling<Optional<Set<E>>> invalid(String fault) {
    return Ruling.of(Optional.empty(), fault, variable);
  }

  // As strtok splits: with no empty tokens.
  private static List<String> tokens(String text, String separator) {
    return Arrays.stream(text.split(separator)).filter(token -> !token.isEmpty()).toList();
  }
}
