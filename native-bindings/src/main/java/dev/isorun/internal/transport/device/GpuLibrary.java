package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.transport.Platform;
import dev.isorun.transport.TransportException;
import java.util.Map;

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

  private static final String[] REQUIRED = {
    "SetDevice",
    "Malloc",
    "Free",
    "Memset",
    "Memcpy",
    "StreamCreate",
    "StreamSynchronize",
    "StreamDestroy"
  };

  private final SharedLibrary library;
  private final String prefix;
  private final boolean cambricon;

  public GpuLibrary(Platform platform, Platform.Library runtime) {
    library =
        SharedLibrary.load(
            "the " + platform.name() + " device runtime",
            runtime.files(),
            platform.homes(),
            SharedLibrary.installOrPoint("the vendor's toolkit"));
    prefix = runtime.prefix();
    cambricon = prefix.equals("cnrt");
    for (String function : REQUIRED) {
      library.require(symbol(function));
    }
  }

  public String file() {
    return library.fileOf(symbol("Malloc"));
  }

  /** The runtime's own version number; empty if it does not tell. */
  public String version() {

    try (Block out = Block.allocate(Integer.BYTES)) {
      return has("RuntimeGetVersion") && status("RuntimeGetVersion", out.address()) == 0
          ? String.valueOf(out.getInt(0))
          : "";
    }
  }

  public int deviceCount() {
    try (Block out = Block.allocate(Integer.BYTES)) {
      int result = SignalGuard.around(() -> status("GetDeviceCount", out.address()));
      if (result == NO_DEVICE) {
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

  private boolean has(String function) {
    return library.find(symbol(function)) != 0;
  }

  private int status(String function, long... arguments) {
    return (int) library.function(symbol(function)).call(arguments);
  }

  private void check(String function, int code) {
    if (code != 0) {
      String text = Block.string(library.function(symbol("GetErrorString")).call(code));
      throw new TransportException(
          SYSTEM_ERROR, "%s failed: %s (%d)".formatted(symbol(function), text, code));
    }
  }

  private final class Gpu implements DeviceRuntime {
    private final int index;

    Gpu(int index) {
      this.index = index;
    }

    /** The current device belongs to the thread, so every call selects it first. */
    private void call(String function, long... arguments) {
      select();
      check(function, status(function, arguments));
    }

    @Override
    public void select() {
      check("SetDevice", status("SetDevice", index));
    }

    @Override
    public void activate() {
      select();
      // Freeing null is the usual way to create the context.
      if (!cambricon) {
        free(0);
      }
    }

    @Override
    public boolean isBusy(long stream) {
      select();
      return has("StreamQuery") && status("StreamQuery", stream) == NOT_READY;
    }

    @Override
    public long allocate(long size) {
      long address = Block.output(out -> call("Malloc", out, Math.max(1, size)));
      fill(address, (byte) 0, Math.max(1, size));
      return address;
    }

    @Override
    public void free(long address) {
      call("Free", address);
    }

    @Override
    public void fill(long address, byte value, long size) {
      call("Memset", address, Byte.toUnsignedInt(value), size);
      awaitDefaultStream();
    }

    @Override
    public void copyIn(long address, long hostAddress, long size) {
      call("Memcpy", address, hostAddress, size, cambricon ? CAMBRICON_TO_DEVICE : TO_DEVICE);
      awaitDefaultStream();
    }

    /** Both calls above may return early, and a network card knows nothing of stream order. */
    private void awaitDefaultStream() {
      synchronize(0);
    }

    @Override
    public void copyOut(long hostAddress, long address, long size) {
      call("Memcpy", hostAddress, address, size, TO_HOST);
    }

    @Override
    public long createStream() {
      return Block.output(out -> call("StreamCreate", out));
    }

    @Override
    public void synchronize(long stream) {
      call("StreamSynchronize", stream);
    }

    @Override
    public void destroyStream(long stream) {
      call("StreamDestroy", stream);
    }
  }
}
