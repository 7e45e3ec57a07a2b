package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.Idle;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.transport.Platform;
import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** NCCL, RCCL or MCCL: one set of functions under different file names and prefixes. */
public final class NcclLibrary {
  @CValue("sizeof(ncclUniqueId)")
  static final int ID_BYTES = 128;

  /** What a non-blocking communicator answers while it works. */
  @CValue("ncclInProgress")
  static final int IN_PROGRESS = 7;

  private static final Map<Platform, NcclLibrary> LOADED = new ConcurrentHashMap<>();

  private final SharedLibrary library;
  private final String prefix;
  private final String name;

  private NcclLibrary(Platform platform, Platform.Library collectives) {
    library =
        SharedLibrary.load(
            "the " + platform.name() + " collective library",
            collectives.files(),
            platform.homes(),
            SharedLibrary.installOrPoint("it from the vendor"));
    prefix = collectives.prefix();
    name = (collectives.files().get(0).contains("rccl") ? "rccl" : prefix).toUpperCase(Locale.ROOT);
    for (String required : List.of("GroupStart", "GroupEnd", "CommDestroy")) {
      library.require(prefix + required);
    }
  }

  public static NcclLibrary of(Platform platform) {
    Platform.Library collectives = platform.collectives();
    if (collectives == null) {
      throw new TransportException(
          NOT_SUPPORTED,
          "the "
              + platform.name()
              + " platform has no collective library. Use Communicator.mpiWorld().");
    }
    return LOADED.computeIfAbsent(platform, key -> new NcclLibrary(platform, collectives));
  }

  public String name() {
    return name;
  }

  public String file() {
    return library.fileOf(prefix + "GroupStart");
  }

  /** The name, version and file, so that a result says which build it is about. */
  public String describe() {
    return "%s %s (%s)".formatted(name, version(), file());
  }

  public String version() {
    try (Block out = Block.allocate(Integer.BYTES)) {
      if (!has("GetVersion") || (int) call("GetVersion", out.address()) != 0) {
        return "of unknown version";
      }
      int code = out.getInt(0);
      // Up to 2.8, the minor version had one digit.
      int major = code < 10_000 ? 1000 : 10_000;
      return code / major + "." + code % major / 100 + "." + code % 100;
    }
  }

  /** Also opens the listener through which the ranks find each other. */
  public byte[] uniqueId() {
    try (Block id = Block.allocate(ID_BYTES)) {
      check("GetUniqueId", SignalGuard.around(() -> call("GetUniqueId", id.address())));
      return id.getBytes(0, ID_BYTES);
    }
  }

  /** Not under the signal guard, which admits one thread while this waits for the others. */
  long initRank(byte[] id, int size, int rank) {
    UniqueId byValue = new UniqueId();
    byValue.internal = id.clone();
    Function init = Function.getFunction(new Pointer(library.require(prefix + "CommInitRank")));
    long communicator =
        Block.output(
            out -> check("CommInitRank", init.invokeInt(new Object[] {out, size, byValue, rank})));
    try {
      awaitReady("CommInitRank", communicator);
    } catch (TransportException e) {
      abort(communicator);
      throw e;
    }
    return communicator;
  }

  /** Checks a call's result, and waits for it if a non-blocking communicator has only begun it. */
  void complete(String function, long result, long communicator) {
    check(function, result);
    if ((int) result == IN_PROGRESS) {
      awaitReady(function, communicator);
    }
  }

  private void awaitReady(String function, long communicator) {
    long start = System.nanoTime();
    int state = state(communicator);
    while (state == IN_PROGRESS) {
      Idle.pause(start, Idle.NO_LIMIT, prefix + function);
      state = state(communicator);
    }
    check(function, state);
  }

  /** Throws the error that the library's own threads have met, if any. */
  void checkState(long communicator) {
    check("CommGetAsyncError", state(communicator));
  }

  private int state(long communicator) {
    String function = "CommGetAsyncError";
    return has(function)
        ? (int) Block.output(out -> check(function, call(function, communicator, out)))
        : 0;
  }

  /** Without the function, the communicator is left to the end of the process. */
  void abort(long communicator) {
    if (has("CommAbort")) {
      check("CommAbort", call("CommAbort", communicator));
    }
  }

  void destroy(long communicator) {
    check("CommDestroy", call("CommDestroy", communicator));
  }

  boolean has(String function) {
    return library.find(prefix + function) != 0;
  }

  /** Calls the function with this name after the prefix. The result is yet to be checked. */
  long call(String function, long... arguments) {
    return library.function(prefix + function).call(arguments);
  }

  void check(String function, long result) {
    int code = (int) result;
    if (code != 0 && code != IN_PROGRESS) {
      String text = Block.string(call("GetErrorString", code));
      String detail = has("GetLastError") ? Block.string(call("GetLastError", 0)).strip() : "";
      throw new TransportException(
          SYSTEM_ERROR,
          "%s%s failed: %s (%d)%s, in %s"
              .formatted(
                  prefix, function, text, code, detail.isEmpty() ? "" : ": " + detail, describe()));
    }
  }

  /** The one struct that is passed by value. Public because JNA reflects on it. */
  @Structure.FieldOrder("internal")
  public static final class UniqueId extends Structure implements Structure.ByValue {
    public byte[] internal = new byte[ID_BYTES];
  }
}
