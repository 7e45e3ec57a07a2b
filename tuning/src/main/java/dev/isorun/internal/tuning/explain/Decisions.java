package dev.isorun.internal.tuning.explain;

import dev.isorun.internal.tuning.Arch;
import dev.isorun.internal.tuning.ChunkSizeRule;
import dev.isorun.internal.tuning.IntegerParam;
import dev.isorun.internal.tuning.NameList;
import dev.isorun.internal.tuning.OverrideRule;
import dev.isorun.internal.tuning.PipeliningRule;
import dev.isorun.internal.tuning.ProtocolRule;
import dev.isorun.internal.tuning.PxnRule;
import dev.isorun.internal.tuning.Ruling;
import dev.isorun.internal.tuning.ScratchRule;
import dev.isorun.internal.tuning.ThresholdRule;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.Protocol;
import dev.isorun.tuning.Pxn;
import dev.isorun.tuning.Tuner;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the rules in RCCL's order. Costs are never estimated: they depend on the topology.
 */
final class Decisions {
  static final String ALGORITHM = "algorithm";
  static final String PROTOCOL = "protocol";
  static final String PIPELINING = "pipelining";
  static final String THREAD_THRESHOLD = "threadThreshold";

  private final Map<String, String> env;
  private final Question question;
  private final Communicator comm;
  private final Collective collective;
  private final long bytes;

  private Decisions(Map<String, String> env, Question question, long bytes) {
    this.env = env;
    this.question = question;
    this.comm =
        question
            .comm()
            .withLl128(question.comm().ll128Enabled() || IntegerParam.FORCE_LL128.isOn(env));
    this.collective = question.collective();
    this.bytes = bytes;
  }

  /** Each decision for a message of this size, by its name in the JSON. */
  static Map<String, Decision> of(Map<String, String> env, Question question, long bytes) {
    return new Decisions(env, question, bytes).all();
  }

  private Map<String, Decision> all() {
    Map<String, Decision> all = new LinkedHashMap<>();
    Decision protocol = protocolBeforeOverride();
    all.put(
        ALGORITHM,
        overridden(listed(NameList.ALGORITHMS), OverrideRule.ALGORITHM, NameList.ALGORITHMS));
    all.put(PROTOCOL, overridden(protocol, OverrideRule.PROTOCOL, NameList.PROTOCOLS));
    all.put("ll128Enabled", ll128());
    Ruling<Boolean> pipelining =
        PipeliningRule.decide(env, comm, collective, question.type(), bytes);
    all.put(PIPELINING, Decision.of(pipelining.value(), pipelining));
    all.put(
        THREAD_THRESHOLD,
        threadThreshold(protocol.value() instanceof Protocol known ? known : null));
    all.put("maxSendRecvCount", maxSendRecvCount());
    all.put("p2pNetChunkSize", chunkSize());
    Ruling<Pxn> pxn = PxnRule.decide(env, comm);
    all.put(
        "pxn",
        pxn.value()
            .disabled()
            .map(disabled -> Decision.of(!disabled, pxn))
            .orElseGet(() -> untuned(!IntegerParam.PXN_DISABLE.isOn(env), pxn)));
    all.put(
        "customCollectives",
        Decision.of(
            pxn.value().customCollectives(),
            new Ruling<>(pxn.value(), "on gfx942 and gfx950 they go with PXN", pxn.variables())));
    all.put("hsaScratchValid", scratch());
    return all;
  }

  private Decision protocolBeforeOverride() {
    Decision listed = listed(NameList.PROTOCOLS);
    if (listed.source() != Decision.Source.COST_MODEL) {
      return listed;
    }
    Ruling<Optional<Protocol>> bySize = ProtocolRule.decide(env, comm, collective, bytes);
    return bySize
        .value()
        .map(protocol -> Decision.of(protocol, bySize))
        .orElseGet(
            () ->
                new Decision(null, listed.source(), bySize.variables(), listed.reason())
                    .and(bySize.reason()));
  }

  /** What the cost model is left to choose from. */
  private <E extends Enum<E>> Decision listed(NameList<E> list) {
    Ruling<Optional<Set<E>>> ruling = list.enabled(env, collective);
    List<String> variables = ruling.variables();
    if (ruling.value().isEmpty()) {
      return new Decision(
          null,
          Decision.Source.ERROR,
          variables,
          "RCCL does not start, because " + list.variable() + " is invalid");
    }
    if (!collective.isTunable()) {
      return new Decision(null, Decision.Source.DEFAULT, variables, collective + " is not tuned");
    }
    if (variables.isEmpty()) {
      return new Decision(null, Decision.Source.COST_MODEL, variables, "RCCL's cost model decides");
    }
    List<E> usable = ruling.value().get().stream().filter(this::isUsable).toList();
    String reason =
        ruling.reason()
            + (usable.size() < ruling.value().get().size() ? ", but LL128 is not enabled" : "");
    return switch (usable.size()) {
      case 0 ->
          new Decision(null, Decision.Source.ERROR, variables, reason).and("the collective fails");
      case 1 -> new Decision(usable.get(0), Decision.Source.VARIABLE, variables, reason);
      default ->
          new Decision(null, Decision.Source.COST_MODEL, variables, reason)
              .and("RCCL's cost model decides among those");
    };
  }

  private <E extends Enum<E>> Decision overridden(
      Decision before, OverrideRule<E> rule, NameList<E> list) {
    E forced = rule.forced(env).orElse(null);
    if (forced == null || before.source() == Decision.Source.ERROR || !collective.isTunable()) {
      return before;
    }
    // Either of these takes the pair out of the cost table, and RCCL drops the override's error.
    String refused = rule.variable() + " is refused, as ";
    if (!isUsable(forced)) {
      return before.and(refused + "LL128 is not enabled");
    }
    if (!list.enabled(env, collective).value().orElseThrow().contains(forced)) {
      return before.and(refused + list.variable() + " turns " + forced + " off");
    }
    Decision decision =
        new Decision(
            forced,
            Decision.Source.VARIABLE,
            List.of(rule.variable()),
            rule.variable() + " forces it, if the cost table offers it for " + collective);
    return before.variables().contains(list.variable())
        ? decision.given(list.variable())
        : decision;
  }

  private boolean isUsable(Enum<?> choice) {
    return choice != Protocol.LL128 || (comm.ll128Enabled() && Arch.of(comm.arch()) != Arch.OTHER);
  }

  private Decision ll128() {
    String variable = IntegerParam.FORCE_LL128.variable();
    if (IntegerParam.FORCE_LL128.isOn(env)) {
      return new Decision(true, Decision.Source.VARIABLE, List.of(variable), variable + " is on");
    }
    return new Decision(
        comm.ll128Enabled(),
        Decision.Source.DEFAULT,
        List.of(),
        comm.ll128Enabled()
            ? "--ll128 says that the topology allows it"
            : "assumed: pass --ll128 if RCCL enables it on your topology");
  }

  private Decision threadThreshold(@Nullable Protocol protocol) {
    Ruling<OptionalLong> ruling = ThresholdRule.decide(env, comm, collective, protocol);
    if (ruling.value().isPresent()) {
      return Decision.of(ruling.value().getAsLong(), ruling)
          .and("not with CollNetDirect, NVLS or NVLSTree");
    }
    boolean open =
        protocol == null
            && Arrays.stream(Protocol.values())
                .anyMatch(
                    any -> ThresholdRule.decide(env, comm, collective, any).value().isPresent());
    return new Decision(
        null,
        open ? Decision.Source.COST_MODEL : Decision.Source.DEFAULT,
        ruling.variables(),
        ruling.reason());
  }

  private Decision maxSendRecvCount() {
    long shares = Tuner.maxSendRecvCount(collective, comm.ranks(), 1);
    long count = bytes / question.type().bytes() / shares;
    return new Decision(
        Tuner.maxSendRecvCount(collective, comm.ranks(), count),
        Decision.Source.RULE,
        List.of(),
        "a count of "
            + count
            + " "
            + question.type()
            + (shares > 1 ? ", times " + shares + " ranks" : ""));
  }

  private Decision chunkSize() {
    Ruling<OptionalInt> ruling = ChunkSizeRule.decide(env, comm);
    Decision decision =
        ruling.value().isPresent()
            ? Decision.of((long) ruling.value().getAsInt(), ruling)
            : untuned(IntegerParam.CHUNK_SIZE.read(env), ruling);
    return comm.nodes() >= 2
        ? decision
        : new Decision(decision.value(), decision.source(), List.of(), decision.reason())
            .and("unused on one node");
  }

  private static Decision untuned(Object value, Ruling<?> ruling) {
    return ruling.variables().isEmpty()
        ? new Decision(value, Decision.Source.DEFAULT, List.of(), ruling.reason())
        : Decision.of(value, ruling);
  }

  // A version that was not given may be anything: the answer is known if both extremes agree.
  private Decision scratch() {
    Ruling<Boolean> oldest = scratchWith(0);
    return oldest.value().equals(scratchWith(Integer.MAX_VALUE).value())
        ? Decision.of(oldest.value(), oldest)
        : new Decision(null, Decision.Source.UNKNOWN, List.of(), oldest.reason())
            .and("pass --hip-version and --firmware");
  }

  private Ruling<Boolean> scratchWith(int missingVersion) {
    return ScratchRule.decide(
        env.get(ScratchRule.VARIABLE),
        Objects.requireNonNullElse(question.hipVersion(), missingVersion),
        Objects.requireNonNullElse(question.firmwareVersion(), missingVersion),
        comm.arch());
  }
}
