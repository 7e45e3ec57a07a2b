package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.transport.Platform;
import dev.isorun.transport.TransportException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A vendor's runtime library: the CUDA runtime's functions under that vendor's prefix. */
public final class GpuLibrary {
  @CValue("cudaMemcpyHostToDevice")
  static final int TO_DEVICE = 1;

  @CValue("cudaMemcpyDeviceToHost")
  static final int TO_HOST = 2;

  @CValue("cudaErrorNoDevice")
  static final int NO_DEVICE = 100;

  @CValue("cudaErrorNotReady")
  static final int NOT_READY = 600;

  private static final int CAMBRICON_TO_DEVICE = 0;
  private static final Map<String, String> CAMBRICON_NAMES =
      Map.of(
          "StreamCreate",
          "QueueCreate",
          "StreamDestroy",
          "QueueDestroy",
          "StreamSynchronize",
          "QueueSync",
          "GetErrorString",
          "GetErrorStr");

  private final SharedLibrary library;
  private final String prefix;
  private final boolean cambricon;
  private final NativeFunction setDevice;
  private final NativeFunction malloc;
  private final NativeFunction free;
  private final NativeFunction memset;
  private final NativeFunction memcpy;
  private final NativeFunction streamCreate;
  private final NativeFunction streamSynchronize;
  private final NativeFunction streamDestroy;
  private final @Nullable NativeFunction streamQuery;

  public GpuLibrary(Platform platform, Platform.Library runtime) {
    library =
        SharedLibrary.load(
            "the " + platform.name() + " device runtime",
            runtime.files(),
            platform.homes(),
            SharedLibrary.installOrPoint("the vendor's toolkit"));
    prefix = runtime.prefix();
    cambricon = prefix.equals("cnrt");
    setDevice = library.function(symbol("SetDevice"));
    malloc = library.function(symbol("Malloc"));
    free = library.function(symbol("Free"));
    memset = library.function(symbol("Memset"));
    memcpy = library.function(symbol("Memcpy"));
    streamCreate = library.function(symbol("StreamCreate"));
    streamSynchronize = library.function(symbol("StreamSynchronize"));
    streamDestroy = library.function(symbol("StreamDestroy"));
    long query = library.find(symbol("StreamQuery"));
    streamQuery = query == 0 ? null : new NativeFunction(query);
  }

  public String file() {
    return library.fileOf(symbol("Malloc"));
  }

  /** The runtime's own version number; empty if it does not tell. */
  public String version() {
    long function = library.find(symbol("RuntimeGetVersion"));
    try (Block out = Block.allocate(Integer.BYTES)) {
      return function != 0 && (int) new NativeFunction(function).call(out.address()) == 0
          ? String.valueOf(out.getInt(0))
          : "";
    }
  }

  public int deviceCount() {
    try (Block out = Block.allocate(Integer.BYTES)) {
      long result =
          SignalGuard.around(() -> library.function(symbol("GetDeviceCount")).call(out.address()));
      if ((int) result == NO_DEVICE) {
        return 0;
      }
      check("GetDeviceCount", result);
      return out.getInt(0);
    }
  }

  DeviceRuntime device(int index) {
    return new Gpu(index);
  }

  private String symbol(String function) {
    return prefix + (cambricon ? CAMBRICON_NAMES.getOrDefault(function, function) : function);
  }

  private void check(String function, long result) {
    int code = (int) result;
    if (code != 0) {
      String text = Block.string(library.function(symbol("GetErrorString")).call(code));
      throw new TransportException(
          SYSTEM_ERROR, "%s failed: %s (%d)".formatted(symbol(function), text, code));
    }
  }

  /** The current device belongs to the thread, so every call selects it first. */
  private final class Gpu implements DeviceRuntime {
    private final int index;

    Gpu(int index) {
      this.index = index;
    }

    @Override
    public void select() {
      check("SetDevice", setDevice.call(index));
    }

    @Override
    public void activate() {
      select();
      // Freeing null is the usual way to create the context.
      if (!cambricon) {
        check("Free", free.call(0));
      }
    }

    @Override
    public boolean isBusy(long stream) {
      select();
      return streamQuery != null && (int) streamQuery.call(stream) == NOT_READY;
    }

    @Override
    public long allocate(long size) {
      select();
      try (Block out = Block.allocate(Long.BYTES)) {
        check("Malloc", malloc.call(out.address(), Math.max(1, size)));
        fill(out.getLong(0), (byte) 0, Math.max(1, size));
        return out.getLong(0);
      }
    }

    @Override
    public void free(long address) {
      select();
      check("Free", free.call(address));
    }

    @Override
    public void fill(long address, byte value, long size) {
      select();
      check("Memset", memset.call(address, Byte.toUnsignedInt(value), size));
      awaitDefaultStream();
    }

    @Override
    public void copyIn(long address, long hostAddress, long size) {
      select();
      check(
          "Memcpy",
          memcpy.call(address, hostAddress, size, cambricon ? CAMBRICON_TO_DEVICE : TO_DEVICE));
      awaitDefaultStream();
    }

    /** Both calls above may return early, and a network card knows nothing of stream order. */
    private void awaitDefaultStream() {
      synchronize(0);
    }

    @Override
    public void copyOut(long hostAddress, long address, long size) {
      select();
      check("Memcpy", memcpy.call(hostAddress, address, size, TO_HOST));
    }

    @Override
    public long createStream() {
      select();
      try (Block out = Block.allocate(Long.BYTES)) {
        check("StreamCreate", streamCreate.call(out.address()));
        return out.getLong(0);
      }
    }

    @Override
    public void synchronize(long stream) {
      select();
      check("StreamSynchronize", streamSynchronize.call(stream));
    }

    @Override
    public void destroyStream(long stream) {
      select();
      check("StreamDestroy", streamDestroy.call(stream));
    }
  }
}
