package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.transport.Communicator;
import dev.isorun.transport.Device;
import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Assembles communicators from their back ends. */
public final class Communicators {
  private static final System.Logger LOG = System.getLogger("dev.isorun.transport");

  private Communicators() {}

  public static Communicator join(byte[] uniqueId, int size, int rank, Device gpu) {
    NativeDevice device = NativeDevice.of(gpu);
    if (uniqueId == null || uniqueId.length != NcclLibrary.ID_BYTES) {
      throw new TransportException(
          INVALID_ARGUMENT, "the id must be the 128 bytes from Communicator.uniqueId()");
    }
    if (rank < 0 || rank >= size) {
      throw new TransportException(INVALID_ARGUMENT, "there is no rank " + rank + " among " + size);
    }
    NcclLibrary library = NcclLibrary.of(device.platform());
    return new CheckedCommunicator(
        rank, size, device, List.of(new NcclBackend(library, device, uniqueId, size, rank)));
  }

  public static Communicator mpiWorld(Device on) {
    NativeDevice device = NativeDevice.of(on);
    MpiBackend mpi = new MpiBackend(MpiSession.get(), Integer.MAX_VALUE);
    try {
      Backend vendor = vendorHalf(mpi, device);
      return new CheckedCommunicator(
          mpi.rank, mpi.size, device, vendor == null ? List.of(mpi) : List.of(vendor, mpi));
    } catch (TransportException e) {
      mpi.close();
      throw e;
    }
  }

  /** The vendor's back end if it works on every rank, else null on every rank. */
  private static @Nullable Backend vendorHalf(MpiBackend mpi, NativeDevice device) {
    NcclLibrary library =
        device.platform().collectives() == null
            ? null
            : attempt(() -> NcclLibrary.of(device.platform()));
    byte[] id = new byte[NcclLibrary.ID_BYTES];
    if (library != null && mpi.rank == 0) {
      id = attempt(library::uniqueId);
    }
    if (!mpi.allAgree(library != null && id != null) || library == null || id == null) {
      return null;
    }
    byte[] shared = mpi.fromRankZero(id);
    Backend vendor = attempt(() -> new NcclBackend(library, device, shared, mpi.size, mpi.rank));
    if (mpi.allAgree(vendor != null)) {
      return vendor;
    }
    if (vendor != null) {
      // Closing would wait for the rank that could not join.
      vendor.abort();
    }
    return null;
  }

  private static <T> @Nullable T attempt(Supplier<T> step) {
    try {
      return step.get();
    } catch (TransportException e) {
      LOG.log(System.Logger.Level.WARNING, "using MPI alone: " + e.getMessage());
      return null;
    }
  }
}
