package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.NOT_FOUND;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.Environment;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.transport.TransportException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** MPI's life in this process. It can start only once, so it lasts until the JVM ends. */
public final class MpiSession {
  @CValue("MPI_THREAD_MULTIPLE")
  static final int THREAD_MULTIPLE = 3;

  private static final String OVERRIDE = "ISORUN_MPI_LIBRARY";

  /** In a rank, the runner sets it to the launcher's kind, which may be a plugin of Slurm. */
  private static final String LAUNCHER = "ISORUN_MPI";

  private static final String SRUN_SIZE = "SLURM_STEP_NUM_TASKS";
  private static @Nullable MpiSession instance;

  final MpiLibrary library;
  private final AtomicInteger openCommunicators = new AtomicInteger();
  private final boolean startedHere;
  private volatile boolean failing;

  private MpiSession(MpiLibrary library) {
    this.library = library;
    // Starting twice ends the process. Whoever started MPI also finalizes it.
    startedHere = !ask("MPI_Initialized");
    if (startedHere) {
      SignalGuard.around(
          () ->
              Block.output(
                  provided -> library.call("MPI_Init_thread", 0, 0, THREAD_MULTIPLE, provided)));
    } else if (ask("MPI_Finalized")) {
      throw finalized();
    }
    // The default handler ends the process. Communicators inherit this one from the world.
    library.call(
        "MPI_Comm_set_errhandler",
        library.handle(MpiHandle.COMM_WORLD),
        library.handle(MpiHandle.ERRORS_RETURN));
    Thread.UncaughtExceptionHandler usual = Thread.currentThread().getUncaughtExceptionHandler();
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failing = true;
              usual.uncaughtException(thread, failure);
            });
    Runtime.getRuntime().addShutdownHook(new Thread(MpiSession::finish, "mpi-finalize"));
  }

  static synchronized MpiSession get() {
    if (instance == null) {
      instance = new MpiSession(chooseLibrary());
    }
    if (instance.ask("MPI_Finalized")) {
      throw finalized();
    }
    instance.checkWorldSize();
    return instance;
  }

  /**
   * Finalizes MPI, as a shutdown hook does otherwise: for a process that ends by halting.
   *
   * <p>That waits for all ranks, so a rank that is failing, or has a communicator open, leaves
   * without it. The launcher then ends the job instead of letting it hang.
   */
  public static synchronized void finish() {
    MpiSession session = instance;
    if (session != null
        && session.startedHere
        && !session.ask("MPI_Finalized")
        && !session.failing
        && session.openCommunicators.get() == 0) {
      session.library.call("MPI_Finalize");
    }
  }

  /** The flavor whose launcher started this process, if one did. */
  public static Optional<MpiFlavor> launchedBy() {
    for (MpiFlavor flavor : MpiFlavor.values()) {
      if (Environment.get(flavor.sizeVariable) != null) {
        return Optional.of(flavor);
      }
    }
    // srun --mpi=pmix
    return Environment.get("PMIX_RANK") == null ? Optional.empty() : Optional.of(MpiFlavor.OPENMPI);
  }

  private static MpiLibrary chooseLibrary() {
    boolean inRank = Environment.get("ISORUN_RANK") != null;
    String variable = inRank || Environment.get(OVERRIDE) != null ? OVERRIDE : LAUNCHER;
    String override = Environment.get(variable);
    if (override != null) {
      return new MpiLibrary(
          switch (override) {
            case "openmpi" -> MpiFlavor.OPENMPI;
            case "mpich" -> MpiFlavor.MPICH;
            default ->
                throw new TransportException(
                    INVALID_ARGUMENT,
                    variable + ": no MPI '" + override + "' (known: openmpi, mpich)");
          });
    }
    List<String> problems = new ArrayList<>();
    for (MpiFlavor flavor : launchedBy().map(List::of).orElse(List.of(MpiFlavor.values()))) {
      try {
        return new MpiLibrary(flavor);
      } catch (TransportException e) {
        problems.add(e.getMessage());
      }
    }
    throw new TransportException(NOT_FOUND, String.join("\n", problems));
  }

  /** Under another MPI's launcher, each process silently gets a world of its own. */
  private void checkWorldSize() {
    String launched =
        Environment.get(launchedBy().map(flavor -> flavor.sizeVariable).orElse(SRUN_SIZE));
    if (launched == null) {
      launched = Environment.get(SRUN_SIZE);
    }
    int size = library.query("MPI_Comm_size", library.handle(MpiHandle.COMM_WORLD));
    if (launched != null && size == 1 && !launched.equals("1")) {
      throw new TransportException(
          INVALID_USAGE,
          "the launcher started %s ranks, but %s sees only this one. Use its own launcher (under srun: --mpi=pmix for Open MPI, --mpi=pmi2 for MPICH), or set %s to openmpi or mpich. It loaded %s; ISORUN_LIBRARY_PATH can name the directory of another."
              .formatted(launched, library.flavor.label(), OVERRIDE, library.file()));
    }
  }

  private boolean ask(String function) {
    return Block.output(flag -> library.call(function, flag)) != 0;
  }

  private static TransportException finalized() {
    return new TransportException(
        INVALID_USAGE, "MPI has been finalized, and cannot start again in this process");
  }

  /** A copy of the world, so that no two communicators' messages can mix. */
  long openCommunicator() {
    long world = library.handle(MpiHandle.COMM_WORLD);
    long copy = Block.output(out -> library.call("MPI_Comm_dup", world, out));
    openCommunicators.incrementAndGet();
    return copy;
  }

  void closeCommunicator(long communicator) {
    try (Block handle = Block.allocate(Long.BYTES).putLong(0, communicator)) {
      library.call("MPI_Comm_free", handle.address());
      openCommunicators.decrementAndGet();
    }
  }
}
