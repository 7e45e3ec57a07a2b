package dev.isorun.internal.tuning.explain;

import static java.util.stream.Collectors.joining;

import dev.isorun.internal.tuning.Arch;
import dev.isorun.internal.tuning.DirectAllGatherRule;
import dev.isorun.internal.tuning.IntegerParam;
import dev.isorun.internal.tuning.NameList;
import dev.isorun.internal.tuning.Names;
import dev.isorun.internal.tuning.OverrideRule;
import dev.isorun.internal.tuning.ProtocolRule;
import dev.isorun.internal.tuning.Ruling;
import dev.isorun.internal.tuning.explain.Decision.Source;
import dev.isorun.tuning.Algorithm;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.Protocol;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Chooses the algorithm and the protocol. It starts from every pair that RCCL's cost model could
 * pick, and applies the later rules to each, in RCCL's order. A choice is known if all pairs end up
 * agreeing on it.
 */
final class Selection {
  /**
   * @param thresholdProtocol the protocol before the overrides, by which the thread threshold is
   *     set
   */
  record Chosen(Decision algorithm, Decision protocol, Decision thresholdProtocol) {
    static Chosen alike(Decision both) {
      return new Chosen(both, both, both);
    }
  }

  private record Pair(Algorithm algorithm, Protocol protocol) {}

  private static final long TREE_LL_LEAST = 64;
  private static final long TREE_LL_MOST = 256 << 10;

  private final Map<String, String> env;
  private final Communicator comm;
  private final Collective collective;
  private final long bytes;
  private final Availability availability;
  private final Ruling<Optional<Set<Algorithm>>> algorithms;
  private final Ruling<Optional<Set<Protocol>>> protocols;
  private List<Pair> candidates = List.of();

  Selection(Map<String, String> env, Communicator comm, Collective collective, long bytes) {
    this.env = env;
    this.comm = comm;
    this.collective = collective;
    this.bytes = bytes;
    this.availability = new Availability(env, comm, collective);
    this.algorithms = NameList.ALGORITHMS.enabled(env, collective);
    this.protocols = NameList.PROTOCOLS.enabled(env, collective);
  }

  Chosen choose() {
    for (Ruling<? extends Optional<?>> list : List.of(algorithms, protocols)) {
      if (list.value().isEmpty()) {
        String reason = "RCCL does not start, because " + list.variables().get(0) + " is invalid";
        return Chosen.alike(new Decision(null, Source.ERROR, list.variables(), reason));
      }
    }
    if (!collective.isTunable() || comm.ranks() == 1) {
      String reason =
          collective.isTunable() ? "one rank only copies" : collective + " is not tuned";
      return Chosen.alike(new Decision(null, Source.DEFAULT, List.of(), reason));
    }
    if (!DirectAllGatherRule.covers(comm, collective)) {
      return byCostTable();
    }
    Ruling<Boolean> direct = DirectAllGatherRule.decide(env, comm, bytes);
    if (direct.value()) {
      Decision none =
          new Decision(null, Source.DEFAULT, List.of(), "sends and receives choose their own");
      return new Chosen(Decision.of("Direct", direct).and("unless MSCCL takes it"), none, none);
    }
    Chosen chosen = byCostTable();
    return direct.variables().isEmpty()
        ? chosen
        : new Chosen(
            chosen.algorithm().given(direct.variables()).and(direct.reason()),
            chosen.protocol(),
            chosen.thresholdProtocol());
  }

  private Chosen byCostTable() {
    candidates =
        Stream.of(Algorithm.values())
            .flatMap(one -> Stream.of(Protocol.values()).map(other -> new Pair(one, other)))
            .filter(pair -> against(pair).isEmpty())
            .toList();
    if (candidates.isEmpty()) {
      return Chosen.alike(nothingLeft());
    }
    Decision algorithm = leftBy(algorithms, Pair::algorithm).given(switches());
    Decision sized = bySize(leftBy(protocols, Pair::protocol));
    Decision protocol = sized;
    Algorithm forcedAlgorithm = OverrideRule.ALGORITHM.forced(env).orElse(null);
    if (forcedAlgorithm != null) {
      algorithm =
          override(
              algorithm,
              OverrideRule.ALGORITHM,
              pair -> new Pair(forcedAlgorithm, pair.protocol()),
              Pair::algorithm);
    }
    Protocol forcedProtocol = OverrideRule.PROTOCOL.forced(env).orElse(null);
    if (forcedProtocol != null) {
      protocol =
          override(
              protocol,
              OverrideRule.PROTOCOL,
              pair -> new Pair(pair.algorithm(), forcedProtocol),
              Pair::protocol);
    }
    return isSmallAllReduceOnGfx950() ? treeLl(sized) : new Chosen(algorithm, protocol, sized);
  }

  /** Why the pair is not in the cost table. */
  private Optional<String> against(Pair pair) {
    return turnedOff(algorithms, pair.algorithm())
        .or(() -> turnedOff(protocols, pair.protocol()))
        .or(() -> availability.against(pair.algorithm()))
        .or(() -> availability.against(pair.protocol()))
        .or(() -> availability.against(pair.algorithm(), pair.protocol()));
  }

  private static <E> Optional<String> turnedOff(Ruling<Optional<Set<E>>> list, E choice) {
    return list.value().orElseThrow().contains(choice)
        ? Optional.empty()
        : Optional.of(list.variables().get(0) + " turns " + choice + " off");
  }

  /** The variables that put an algorithm among the candidates. */
  private List<String> switches() {
    return Stream.of(
            Map.entry(Algorithm.PAT, IntegerParam.PAT_ENABLE),
            Map.entry(Algorithm.COLLNET_CHAIN, IntegerParam.COLLNET_ENABLE))
        .filter(entry -> left(Pair::algorithm).contains(entry.getKey()))
        .map(entry -> entry.getValue().variable())
        .toList();
  }

  private Decision nothingLeft() {
    Set<Algorithm> listed = algorithms.value().orElseThrow();
    Set<Protocol> allowed = protocols.value().orElseThrow();
    Stream<Optional<String>> causes;
    if (listed.stream().allMatch(each -> availability.against(each).isPresent())) {
      causes = listed.stream().map(availability::against);
    } else if (allowed.stream().allMatch(each -> availability.against(each).isPresent())) {
      causes = allowed.stream().map(availability::against);
    } else {
      causes =
          listed.stream()
              .flatMap(one -> allowed.stream().map(other -> against(new Pair(one, other))));
    }
    List<Ruling<?>> lists =
        Stream.<Ruling<?>>of(algorithms, protocols)
            .filter(list -> !list.variables().isEmpty())
            .toList();
    return new Decision(
            null,
            Source.ERROR,
            lists.stream().flatMap(list -> list.variables().stream()).toList(),
            Stream.concat(lists.stream().map(Ruling::reason), causes.flatMap(Optional::stream))
                .distinct()
                .collect(joining("; ")))
        .and("the collective fails with ncclInvalidUsage");
  }

  private <E> List<E> left(Function<Pair, E> part) {
    return candidates.stream().map(part).distinct().toList();
  }

  /** What the cost model is left to choose from. */
  private <E> Decision leftBy(Ruling<?> list, Function<Pair, E> part) {
    List<E> left = left(part);
    String listed = list.variables().isEmpty() ? "" : list.reason() + "; ";
    if (left.size() > 1) {
      String reason = listed + "RCCL's cost model decides among " + Names.list(left);
      return new Decision(null, Source.COST_MODEL, list.variables(), reason);
    }
    String reason =
        listed + "the cost table offers only " + left.get(0) + " for this " + collective;
    return Decision.of(left.get(0), new Ruling<>(left.get(0), reason, list.variables()));
  }

  private Decision bySize(Decision before) {
    Ruling<Optional<Protocol>> rule = ProtocolRule.decide(env, comm, collective, bytes);
    Protocol sized = rule.value().orElse(null);
    if (sized == null) {
      return before.value() != null ? before : before.given(rule.variables()).and(rule.reason());
    }
    candidates = candidates.stream().map(pair -> new Pair(pair.algorithm(), sized)).toList();
    return Decision.of(sized, rule);
  }

  /** An override holds where the cost table has the resulting pair. RCCL drops its error. */
  private <E> Decision override(
      Decision before, OverrideRule<?> rule, UnaryOperator<Pair> force, Function<Pair, E> part) {
    List<Optional<String>> refusals = candidates.stream().map(force).map(this::against).toList();
    String why = refusals.stream().flatMap(Optional::stream).distinct().collect(joining(", and "));
    if (refusals.stream().allMatch(Optional::isPresent)) {
      return before.and(rule.variable() + " is refused, as " + why);
    }
    candidates =
        candidates.stream()
            .map(pair -> against(force.apply(pair)).isEmpty() ? force.apply(pair) : pair)
            .toList();
    List<E> left = left(part);
    Decision after =
        left.size() == 1
            ? new Decision(left.get(0), Source.VARIABLE, List.of(), rule.variable() + " forces it")
            : new Decision(
                null,
                Source.COST_MODEL,
                List.of(),
                rule.variable() + " holds for only some of the cost model's choices, as " + why);
    return after.given(List.of(rule.variable())).given(before.variables());
  }

  private boolean isSmallAllReduceOnGfx950() {
    return Arch.of(comm.arch()) == Arch.GFX950
        && comm.nodes() == 1
        && collective == Collective.ALL_REDUCE
        && TREE_LL_LEAST <= bytes
        && bytes <= TREE_LL_MOST
        && !env.containsKey(NameList.ALGORITHMS.variable());
  }

  private static Chosen treeLl(Decision thresholdProtocol) {
    String reason =
        "one node of gfx950 uses Tree with LL from 64 to 262144 bytes, after NCCL_PROTO and the"
            + " overrides; unless NCCL_ALGO is set, a tuner plugin is loaded, or MSCCL takes it";
    return new Chosen(
        new Decision(Algorithm.TREE, Source.RULE, List.of(), reason),
        new Decision(Protocol.LL, Source.RULE, List.of(), "by the same rule"),
        thresholdProtocol);
  }
}
