package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.NOT_FOUND;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.Environment;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.transport.TransportException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A loaded MPI library, which need not be initialized. */
public final class MpiLibrary {
  /** The larger of the two flavors' limits on version and error strings. */
  static final int TEXT_BYTES = 8192;

  final MpiFlavor flavor;
  private final SharedLibrary library;
  private final long[] handles = new long[MpiHandle.values().length];

  public MpiLibrary(MpiFlavor flavor) {
    this.flavor = flavor;
    library =
        SharedLibrary.load(
            flavor.label(),
            flavor.files,
            besideLauncher(),
            SharedLibrary.installOrPoint("it (apt-get install " + flavor.debianPackage + ")"));
    for (MpiHandle handle : MpiHandle.values()) {
      handles[handle.ordinal()] =
          flavor == MpiFlavor.MPICH ? handle.mpichValue : library.require(handle.openMpiSymbol);
    }
    // MPICH's integers would be followed as pointers.
    if (flavor == MpiFlavor.MPICH && library.find(MpiHandle.COMM_WORLD.openMpiSymbol) != 0) {
      throw new TransportException(NOT_FOUND, file() + " is named like MPICH, but is Open MPI");
    }
  }

  /** The installation of the {@code mpirun} that the runner used, which may not be the system's. */
  private static List<Path> besideLauncher() {
    String home = Environment.get("ISORUN_MPI_HOME");
    return home == null ? List.of() : List.of(Path.of(home));
  }

  public String file() {
    return library.fileOf("MPI_Init_thread");
  }

  public String version() {
    try (Block text = Block.allocate(TEXT_BYTES);
        Block length = Block.allocate(Integer.BYTES)) {
      call("MPI_Get_library_version", text.address(), length.address());
      Matcher number = Pattern.compile("\\d+(\\.\\d+)+").matcher(Block.string(text.address()));
      return number.find() ? number.group() : "";
    }
  }

  long handle(MpiHandle handle) {
    return handles[handle.ordinal()];
  }

  NativeFunction function(String name) {
    return library.function(name);
  }

  /** Calls a function, and throws if it fails. */
  void call(String name, long... arguments) {
    check(name, function(name).call(arguments));
  }

  /** Calls a function that answers with one {@code int} about a communicator. */
  int query(String name, long communicator) {
    return (int) Block.output(out -> call(name, communicator, out));
  }

  void check(String function, long result) {
    int code = (int) result;
    if (code != 0) {
      try (Block text = Block.allocate(TEXT_BYTES);
          Block length = Block.allocate(Integer.BYTES)) {
        function("MPI_Error_string").call(code, text.address(), length.address());
        throw new TransportException(
            SYSTEM_ERROR,
            "%s failed in %s: %s"
                .formatted(function, flavor.label(), Block.string(text.address())));
      }
    }
  }
}
