package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.transport.TransportException;
import java.util.Arrays;
import java.util.List;

/** An initialized {@code ncclTuner} plugin of version 2 to 6. It needs no GPU. */
public final class TunerPlugin implements AutoCloseable {
  /**
   * What the plugin wants, in NCCL's numbers.
   *
   * @param algorithm Tree 0 to PAT 6, or {@link #NO_CHOICE}
   * @param protocol LL 0, LL128 1, Simple 2, or {@link #NO_CHOICE}
   * @param channels 0 for no preference
   */
  public record Choice(int algorithm, int protocol, int channels) {}

  public static final int NO_CHOICE = -1;

  @CValue("NCCL_NUM_ALGORITHMS_V5")
  public static final int ALGORITHMS = 7;

  @CValue("NCCL_NUM_PROTOCOLS_V5")
  public static final int PROTOCOLS = 3;

  @CValue("sizeof(ncclTunerConstants_v5_t)")
  static final int CONSTANTS_BYTES = 144 * Double.BYTES;

  @CValue("sizeof(ncclNvlDomainInfo_v5_t)")
  static final int DOMAINS_BYTES = 12;

  @CValue("offsetof(ncclTuner_v6_t, init)")
  static final int INIT = 8;

  @CValue("offsetof(ncclTuner_v6_t, getCollInfo)")
  static final int GET_COLL_INFO = 16;

  @CValue("offsetof(ncclTuner_v6_t, finalize)")
  static final int FINALIZE = 24;

  private static final String SYMBOL = "ncclTunerPlugin_v";
  private static final int CELLS = ALGORITHMS * PROTOCOLS;

  private final int version;
  private final String name;
  private final String file;
  private final long table;
  private final long context;

  /** The domain info and the constants, which the plugin may keep pointers to. */
  private final Block machine;

  /**
   * Versions 5 and up are told of one NVLink domain per node, and get zeroed model constants.
   *
   * @param plugin as in {@code NCCL_TUNER_PLUGIN}: a path, a file name, or X for libnccl-tuner-X.so
   */
  public TunerPlugin(String plugin, int ranks, int nodes) {
    if (nodes < 1 || ranks < nodes) {
      throw new TransportException(
          INVALID_ARGUMENT, ranks + " ranks cannot run on " + nodes + " nodes");
    }
    SharedLibrary library =
        SharedLibrary.load(
            "the tuner plugin",
            plugin.contains("/")
                ? List.of(plugin)
                : List.of(plugin, "libnccl-tuner-" + plugin + ".so"),
            List.of(),
            "Give the plugin's path; in this directory, start it with ./");
    version = library.newestVersion(SYMBOL, 2, 6);
    table = library.require(SYMBOL + version);
    file = library.fileOf(SYMBOL + version);
    name = Block.string(Block.pointerAt(table, 0));
    NativeFunction init = function(INIT);
    machine =
        Block.allocate(CONSTANTS_BYTES + DOMAINS_BYTES)
            .putInt(CONSTANTS_BYTES, nodes)
            .putInt(CONSTANTS_BYTES + 4, ranks / nodes)
            .putInt(CONSTANTS_BYTES + 8, (ranks - 1) / nodes + 1);
    try (Block out = Block.allocate(Long.BYTES)) {
      long constants = machine.address();
      PluginLog.check(
          name,
          "init",
          SignalGuard.around(
              () ->
                  version >= 5
                      ? init.call(
                          out.address(),
                          1,
                          ranks,
                          nodes,
                          PluginLog.ADDRESS,
                          constants + CONSTANTS_BYTES,
                          constants)
                      : init.call(ranks, nodes, PluginLog.ADDRESS, out.address())));
      context = out.getLong(0);
    } catch (TransportException e) {
      machine.close();
      throw e;
    }
  }

  public String name() {
    return name;
  }

  public String file() {
    return file;
  }

  /** The N of the {@code ncclTunerPlugin_vN} in use. */
  public int version() {
    return version;
  }

  /**
   * Asks with every pair available at the same cost. Returns the cheapest pair afterwards, or no
   * pair if the plugin changed no cost.
   *
   * @param collective Broadcast 0, Reduce 1, AllGather 2, ReduceScatter 3, AllReduce 4
   */
  public Choice choose(int collective, long bytes) {
    float[] before = new float[CELLS];
    Arrays.fill(before, 1);
    try (Memory cells = new Memory(CELLS * Float.BYTES);
        Block out = Block.allocate(12).putInt(4, NO_CHOICE).putInt(8, NO_CHOICE)) {
      cells.write(0, before, 0, CELLS);
      PluginLog.check(
          name, "getCollInfo", ask(collective, bytes, Pointer.nativeValue(cells), out.address()));
      float[] costs = cells.getFloatArray(0, CELLS);
      prefer(costs, out.getInt(4), out.getInt(8));
      int best = Arrays.equals(before, costs) ? NO_CHOICE : cheapest(costs);
      return best == NO_CHOICE
          ? new Choice(NO_CHOICE, NO_CHOICE, out.getInt(0))
          : new Choice(best / PROTOCOLS, best % PROTOCOLS, out.getInt(0));
    }
  }

  /** {@code out} has room for the channels, and for version 2's algorithm and protocol. */
  private long ask(int collective, long bytes, long costs, long out) {
    NativeFunction ask = function(GET_COLL_INFO);
    return switch (version) {
      // The ones say that CollNet and NVLS are available, and that there is a single operation.
      case 2 -> ask.call(context, collective, bytes, 1, 1, 1, out + 4, out + 8, out);
      case 3 -> ask.call(context, collective, bytes, 1, costs, ALGORITHMS, PROTOCOLS, out);
      default -> ask.call(context, collective, bytes, 1, costs, ALGORITHMS, PROTOCOLS, 0, out);
    };
  }

  /** Version 2 names a pair, and leaves it to the host to change the table. */
  private static void prefer(float[] costs, int algorithm, int protocol) {
    if (algorithm >= 0 && algorithm < ALGORITHMS && protocol >= 0 && protocol < PROTOCOLS) {
      costs[algorithm * PROTOCOLS + protocol] = 0;
    }
  }

  private static int cheapest(float[] costs) {
    int best = NO_CHOICE;
    for (int cell = 0; cell < CELLS; cell++) {
      if (costs[cell] >= 0 && (best == NO_CHOICE || costs[cell] < costs[best])) {
        best = cell;
      }
    }
    return best;
  }

  private NativeFunction function(int offset) {
    return new NativeFunction(Block.pointerAt(table, offset));
  }

  @Override
  public void close() {
    Cleanup.inOrder(
        () -> PluginLog.check(name, "finalize", function(FINALIZE).call(context)), machine::close);
  }
}
