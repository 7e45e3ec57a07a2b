package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.internal.transport.net.NetRegion;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.TransportException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** An initialized {@code ncclNet} plugin, with the differences between versions 6 to 12 hidden. */
public final class NetPlugin implements AutoCloseable {
  /** What a plugin says about one of its devices. */
  public record Properties(String name, boolean takesGpuMemory, int speedMbps, int maxRecvs) {}

  static final int OLDEST = 6;
  static final int NEWEST = 12;

  @CValue("NCCL_PTR_HOST")
  static final int HOST_MEMORY = 1;

  @CValue("NCCL_PTR_CUDA")
  static final int GPU_MEMORY = 2;

  @CValue("NCCL_NET_TRAFFIC_CLASS_UNDEF")
  static final int NO_TRAFFIC_CLASS = -1;

  @CValue("sizeof(ncclNetProperties_v12_t)")
  static final int PROPERTIES_BYTES = 128;

  static final int PROPERTY_NAME = 0;
  static final int PROPERTY_PTR_SUPPORT = 24;

  private static final String SYMBOL = "ncclNetPlugin_v";

  /** The tables of versions without contexts, which NCCL initializes once per process. */
  private static final Set<Long> INITIALIZED = new HashSet<>();

  /** Never freed: a plugin may keep the pointer. */
  private static final Block CONFIG = Block.allocate(Integer.BYTES).putInt(0, NO_TRAFFIC_CLASS);

  private static final AtomicInteger COMMUNICATOR_IDS = new AtomicInteger();

  private final NativeDevice gpu;
  private final int version;
  private final String name;
  private final String file;
  private final Map<NetFunction, NativeFunction> table = new EnumMap<>(NetFunction.class);

  private final long context;
  private boolean closed;

  /**
   * @param library a path, or a name for the system's loader
   * @param gpu made current for every call that may allocate on it, as NCCL does; or the host
   */
  public NetPlugin(String library, NativeDevice gpu) {
    this.gpu = gpu;
    SharedLibrary loaded =
        SharedLibrary.load(
            "the net plugin",
            List.of(library),
            List.of(),
            "Give the path of the plugin's shared library, such as libnccl-net.so.");
    version = loaded.newestVersion(SYMBOL, OLDEST, NEWEST);
    long struct = loaded.require(SYMBOL + version);
    file = loaded.fileOf(SYMBOL + version);
    name = Block.string(Block.pointerAt(struct, 0));
    for (NetFunction function : NetFunction.values()) {
      boolean optional = function == NetFunction.FINALIZE || function == NetFunction.IFLUSH;
      long address =
          function == NetFunction.FINALIZE && !hasContexts()
              ? 0
              : Block.pointerAt(struct, function.offset);
      if (address != 0) {
        table.put(function, new NativeFunction(address));
      } else if (!optional) {
        throw new TransportException(
            NOT_SUPPORTED,
            "%s: %s%d has no %s function".formatted(file, SYMBOL, version, function.field));
      }
    }

    gpu.activate();
    context = SignalGuard.around(() -> init(struct));
  }

  /** Under the signal guard's lock, which also covers {@link #INITIALIZED}. */
  private long init(long struct) {
    NativeFunction init = function(NetFunction.INIT);
    if (hasContexts()) {
      return output(
          NetFunction.INIT,
          out ->
              init.call(
                  out, COMMUNICATOR_IDS.incrementAndGet(), CONFIG.address(), PluginLog.ADDRESS, 0));
    }
    if (!INITIALIZED.contains(struct)) {
      check(
          NetFunction.INIT,
          version >= 10 ? init.call(PluginLog.ADDRESS, 0) : init.call(PluginLog.ADDRESS));
      INITIALIZED.add(struct);
    }
    return 0;
  }

  public String name() {
    return name;
  }

  public String file() {
    return file;
  }

  /** The N of the {@code ncclNetPlugin_vN} in use. */
  public int version() {
    return version;
  }

  public List<Properties> devices() {
    int count = (int) output(NetFunction.DEVICES, function(NetFunction.DEVICES)::call);
    return IntStream.range(0, count).mapToObj(this::properties).toList();
  }

  private Properties properties(int device) {
    try (Block out = Block.allocate(PROPERTIES_BYTES)) {
      check(
          NetFunction.GET_PROPERTIES,
          SignalGuard.around(
              () -> function(NetFunction.GET_PROPERTIES).call(device, out.address())));
      return new Properties(
          Block.string(out.getLong(PROPERTY_NAME)),
          (out.getInt(PROPERTY_PTR_SUPPORT) & GPU_MEMORY) != 0,
          out.getInt(speedOffset(version)),
          out.getInt(maxRecvsOffset(version)));
    }
  }

  static int speedOffset(int version) {
    return version < 8 ? 28 : version == 8 ? 32 : 36;
  }

  static int maxRecvsOffset(int version) {
    return version < 8 ? 44 : version == 8 ? 48 : 52;
  }

  long listen(int device, Block handle) {
    NativeFunction listen = function(NetFunction.LISTEN);
    return guarded(
        NetFunction.LISTEN,
        out ->
            hasContexts()
                ? listen.call(context, device, handle.address(), out)
                : listen.call(device, handle.address(), out));
  }

  /** Returns 0 for "not yet". The plugin keeps its progress in the handle. */
  long connect(int device, Block handle) {
    NativeFunction connect = function(NetFunction.CONNECT);
    return guarded(
        NetFunction.CONNECT,
        out ->
            switch (version) {
              // Version 6 has no fourth parameter, and ignores the argument.
              case 6, 7, 8, 9 -> connect.call(device, handle.address(), out, out + Long.BYTES);
              case 10 ->
                  connect.call(device, CONFIG.address(), handle.address(), out, out + Long.BYTES);
              default -> connect.call(context, device, handle.address(), out, out + Long.BYTES);
            });
  }

  /** Returns 0 for "not yet". */
  long accept(long listener) {
    gpu.activate();
    return output(
        NetFunction.ACCEPT,
        out -> function(NetFunction.ACCEPT).call(listener, out, out + Long.BYTES));
  }

  long register(long connection, long address, long size, NativeDevice owner) {
    if (version < 8 && size > Integer.MAX_VALUE) {
      throw new TransportException(
          NOT_SUPPORTED, "ncclNet v%d cannot register 2 GiB or more".formatted(version));
    }
    boolean onHost = owner.isHost();
    (onHost ? gpu : owner).activate();
    return output(
        NetFunction.REG_MR,
        out ->
            function(NetFunction.REG_MR)
                .call(connection, address, size, onHost ? HOST_MEMORY : GPU_MEMORY, out));
  }

  void unregister(long connection, long region) {
    check(NetFunction.DEREG_MR, function(NetFunction.DEREG_MR).call(connection, region));
  }

  /** Returns the request, or 0 for "not yet". */
  long send(long connection, Slot message, SlotArrays arrays) {
    NativeFunction isend = function(NetFunction.ISEND);
    NetRegion region = NetRegion.of(message);
    long data = region.address() + message.offset();
    long handle = region.registration().handle();
    long out = arrays.clearOutput();
    check(
        NetFunction.ISEND,
        version >= 10
            ? isend.call(connection, data, message.size(), message.tag(), handle, 0, out)
            : isend.call(connection, data, message.size(), message.tag(), handle, out));
    return arrays.output();
  }

  /** Returns the request, or 0 for "not yet". */
  long receive(long connection, int count, SlotArrays arrays) {
    NativeFunction irecv = function(NetFunction.IRECV);
    long data = arrays.data();
    long sizes = version <= 8 ? arrays.intSizes() : arrays.longSizes();
    long tags = arrays.tags();
    long handles = arrays.handles();
    long out = arrays.clearOutput();
    check(
        NetFunction.IRECV,
        version >= 10
            ? irecv.call(connection, count, data, sizes, tags, handles, arrays.profilers(), out)
            : irecv.call(connection, count, data, sizes, tags, handles, out));
    return arrays.output();
  }

  /** Makes received data visible to the GPU. Returns a request, or 0 if there is nothing to do. */
  long flush(long connection, int count, SlotArrays arrays) {
    long out = arrays.clearOutput();
    if (table.containsKey(NetFunction.IFLUSH)) {
      gpu.activate();
      check(
          NetFunction.IFLUSH,
          function(NetFunction.IFLUSH)
              .call(connection, count, arrays.data(), arrays.intSizes(), arrays.handles(), out));
    }
    return arrays.output();
  }

  /** Once done, the sizes are in the arrays. */
  boolean test(long request, SlotArrays arrays) {
    check(
        NetFunction.TEST,
        function(NetFunction.TEST).call(request, arrays.clearOutput(), arrays.intSizes()));
    return arrays.output() != 0;
  }

  void close(NetFunction closer, long object) {
    gpu.activate();
    check(closer, function(closer).call(object));
  }

  @Override
  public void close() {
    if (!closed && table.containsKey(NetFunction.FINALIZE)) {
      closed = true;
      close(NetFunction.FINALIZE, context);
    }
  }

  private boolean hasContexts() {
    return version >= 11;
  }

  private NativeFunction function(NetFunction function) {
    return Objects.requireNonNull(table.get(function));
  }

  /** For calls in which a plugin on libfabric may open an endpoint. */
  private long guarded(NetFunction function, LongUnaryOperator call) {
    gpu.activate();
    return SignalGuard.around(() -> output(function, call));
  }

  /** Runs a call with room for two outputs, and returns the first. */
  private long output(NetFunction function, LongUnaryOperator call) {
    try (Block out = Block.allocate(2 * Long.BYTES)) {
      check(function, call.applyAsLong(out.address()));
      return out.getLong(0);
    }
  }

  private void check(NetFunction function, long result) {
    PluginLog.check(name, function.field, result);
  }
}
