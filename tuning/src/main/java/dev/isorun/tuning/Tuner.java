package dev.isorun.tuning;

import dev.isorun.internal.tuning.ChunkSizeRule;
import dev.isorun.internal.tuning.ConfFiles;
import dev.isorun.internal.tuning.NameList;
import dev.isorun.internal.tuning.Names;
import dev.isorun.internal.tuning.OverrideRule;
import dev.isorun.internal.tuning.PipeliningRule;
import dev.isorun.internal.tuning.ProtocolRule;
import dev.isorun.internal.tuning.PxnRule;
import dev.isorun.internal.tuning.Ruling;
import dev.isorun.internal.tuning.ScratchRule;
import dev.isorun.internal.tuning.ThresholdRule;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * RCCL's tuning functions, with what RCCL remembers from one call to the next. Sizes are in bytes.
 * A tuner may be shared between threads.
 */
public final class Tuner {
  private static final Tuner PROCESS =
      new Tuner(new Memory(ownVariables(), ConfFiles.locate(System.getenv())), Tuner::log);

  private final Memory memory;
  private final Consumer<String> warnings;

  private Tuner(Memory memory, Consumer<String> warnings) {
    this.memory = memory;
    this.warnings = warnings;
  }

  /** By name, so that a test which uses the tuner depends on no other variable's value. */
  private static Map<String, String> ownVariables() {
    return System.getenv().keySet().stream()
        .filter(name -> name.matches("(NCCL|RCCL|HSA)_.*"))
        .collect(Collectors.toMap(name -> name, System::getenv));
  }

  /**
   * The one tuner of this process, on its real environment and RCCL's config files. It is never
   * reset.
   */
  public static Tuner process() {
    return PROCESS;
  }

  /** A tuner that acts as a new process with only these variables would. It reads no file. */
  public static Tuner of(Map<String, String> environment) {
    return new Tuner(new Memory(environment, List.of()), Tuner::log);
  }

  /**
   * The same tuner, memory included, with its warnings sent here instead of to the system logger.
   */
  public Tuner withWarnings(Consumer<String> warnings) {
    return new Tuner(memory, warnings);
  }

  /**
   * The elements in the larger of a rank's send and receive buffers.
   *
   * @throws ArithmeticException if that overflows a long
   */
  public static long maxSendRecvCount(Collective collective, int ranks, long count) {
    return collective == Collective.ALL_GATHER || collective == Collective.REDUCE_SCATTER
        ? Math.multiplyExact(count, ranks)
        : count;
  }

  /**
   * Whether RCCL starts with this value of {@code HSA_NO_SCRATCH_RECLAIM}.
   *
   * @param hipVersion 60443484 for HIP 6.4.43484
   * @param firmwareVersion -1 if unknown
   */
  public static boolean validHsaScratchSetting(
      @Nullable String value, int hipVersion, int firmwareVersion, String arch) {
    return ScratchRule.decide(value, hipVersion, firmwareVersion, arch).value();
  }

  /**
   * The protocol for a message of this total size; empty if the cost model's choice stands.
   *
   * @throws IllegalArgumentException if the size has to be divided among no ranks
   */
  public Optional<Protocol> protocol(Communicator comm, Collective collective, long bytes) {
    Map<String, String> env = memory.envAtFirstUse(Slot.PROTOCOL);
    Optional<Protocol> protocol = ProtocolRule.decide(env, comm, collective, bytes).value();
    if (ProtocolRule.missesRanges(env, comm, collective) && memory.first(Slot.RANGES_WARNING)) {
      warnings.accept("no LL limits are known for " + comm.arch());
    }
    return protocol;
  }

  /** The thread threshold; empty if it stays as it is. */
  public OptionalLong threadThreshold(
      Communicator comm, Collective collective, @Nullable Protocol protocol) {
    return ThresholdRule.decide(memory.envAtFirstUse(Slot.THRESHOLD), comm, collective, protocol)
        .value();
  }

  /** Whether reducing and copying are pipelined, for a message of this total size. */
  public boolean pipelining(Communicator comm, Collective collective, DataType type, long bytes) {
    return PipeliningRule.decide(memory.envWithFiles(), comm, collective, type, bytes).value();
  }

  /** Applies {@code RCCL_OVERRIDE_PROTO}. The collective and type only go into a warning. */
  public Choice overrideProtocol(
      CostTable costs,
      Collective collective,
      DataType type,
      @Nullable Algorithm algorithm,
      @Nullable Protocol protocol) {
    return override(OverrideRule.PROTOCOL, costs, collective, type, algorithm, protocol);
  }

  /** Applies {@code RCCL_OVERRIDE_ALGO}. The collective and type only go into a warning. */
  public Choice overrideAlgorithm(
      CostTable costs,
      Collective collective,
      DataType type,
      @Nullable Algorithm algorithm,
      @Nullable Protocol protocol) {
    return override(OverrideRule.ALGORITHM, costs, collective, type, algorithm, protocol);
  }

  /** The point-to-point network chunk size; empty if it is not tuned. The first call decides. */
  public OptionalInt p2pNetChunkSize(Communicator comm) {
    return memory.firstChunkSize(ChunkSizeRule.decide(memory.env(), comm).value());
  }

  /** Whether PXN is disabled. The first call decides. */
  public Pxn pxn(Communicator comm) {
    return memory.firstPxn(PxnRule.decide(memory.env(), comm).value());
  }

  /** What {@code NCCL_PROTO} leaves on; empty, with a warning, if RCCL would refuse to start. */
  public Optional<Set<Protocol>> enabledProtocols(Collective collective) {
    return enabled(NameList.PROTOCOLS, collective);
  }

  /** What {@code NCCL_ALGO} leaves on; empty, with a warning, if RCCL would refuse to start. */
  public Optional<Set<Algorithm>> enabledAlgorithms(Collective collective) {
    return enabled(NameList.ALGORITHMS, collective);
  }

  private <E extends Enum<E>> Optional<Set<E>> enabled(NameList<E> list, Collective collective) {
    Ruling<Optional<Set<E>>> ruling = list.enabled(memory.envWithFiles(), collective);
    if (ruling.value().isEmpty()) {
      warnings.accept(list.variable() + " is invalid: " + ruling.reason());
    }
    return ruling.value();
  }

  private Choice override(
      OverrideRule<?> rule,
      CostTable costs,
      Collective collective,
      DataType type,
      @Nullable Algorithm algorithm,
      @Nullable Protocol protocol) {
    Map<String, String> env = memory.envWithFiles();
    Choice choice = rule.apply(env, costs, algorithm, protocol);
    String setting = rule.variable() + "=" + env.get(rule.variable());
    if (choice.result() == Result.INVALID_USAGE && memory.first(Slot.NAME_WARNING)) {
      warnings.accept(setting + " is none of " + Names.list(rule.type()));
    } else if (choice.result() == Result.INTERNAL_ERROR) {
      warnings.accept(setting + " is not available for " + collective + " on " + type);
    }
    return choice;
  }

  private static void log(String warning) {
    System.getLogger(Tuner.class.getName()).log(System.Logger.Level.WARNING, warning);
  }
}
