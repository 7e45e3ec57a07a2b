package dev.isorun.internal.tuning.explain;

import dev.isorun.internal.tuning.ChunkSizeRule;
import dev.isorun.internal.tuning.DirectAllGatherRule;
import dev.isorun.internal.tuning.IntegerParam;
import dev.isorun.internal.tuning.PipeliningRule;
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
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Goes through the rules in RCCL's order. Costs are never estimated: they depend on the topology.
 */
final class Decisions {
  static final String ALGORITHM = "algorithm";
  static final String PROTOCOL = "protocol";
  static final String LL128 = "ll128Enabled";
  static final String PIPELINING = "pipelining";
  static final String THREAD_THRESHOLD = "threadThreshold";

  static final String LL128_HINT =
      "Pass --ll128 if RCCL enables it on your topology, as on nodes of 8 gfx942 with 4 or 8 NICs";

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
    Selection.Chosen chosen = new Selection(env, comm, collective, bytes).choose();
    all.put(ALGORITHM, chosen.algorithm());
    all.put(PROTOCOL, chosen.protocol());
    all.put(LL128, ll128());
    Ruling<Boolean> pipelining =
        PipeliningRule.decide(env, comm, collective, question.type(), bytes);
    all.put(PIPELINING, Decision.of(pipelining.value(), pipelining));
    all.put(THREAD_THRESHOLD, threadThreshold(chosen.thresholdProtocol()));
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
        DirectAllGatherRule.covers(comm, collective)
            ? new Decision(
                true,
                Decision.Source.RULE,
                List.of(),
                "on gfx942 and gfx950 any AllGather turns them on")
            : Decision.of(
                pxn.value().customCollectives(),
                new Ruling<>(
                    pxn.value(), "on gfx942 and gfx950 they go with PXN", pxn.variables())));
    all.put("hsaScratchValid", scratch());
    return all;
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
            : "assumed. " + LL128_HINT);
  }

  private Decision threadThreshold(Decision chosen) {
    if (chosen.source() == Decision.Source.ERROR || chosen.source() == Decision.Source.DEFAULT) {
      return new Decision(null, Decision.Source.DEFAULT, List.of(), "no tuned collective runs");
    }
    Protocol protocol = chosen.value() instanceof Protocol known ? known : null;
    Ruling<OptionalLong> ruling = ThresholdRule.decide(env, comm, collective, protocol);
    if (ruling.value().isPresent()) {
      return Decision.of(ruling.value().getAsLong(), ruling);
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
