package dev.isorun.transport;

import dev.isorun.internal.transport.device.PlatformRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A GPU vendor's software stack.
 *
 * @param name what {@code ISORUN_PLATFORM} calls it
 * @param priority the highest among those present wins, and the earlier one on a tie. The CPU has 1
 *     and the built-in vendors 5.
 * @param present whether this machine has the hardware; asked once at most
 * @param homes install directories, whose {@code lib64} and {@code lib} are searched after {@code
 *     ISORUN_LIBRARY_PATH} and {@code LD_LIBRARY_PATH}
 * @param runtime a library with the CUDA runtime's functions, or null if there are no devices
 * @param collectives a library with NCCL's functions, or null if there is none
 */
public record Platform(
    String name,
    int priority,
    BooleanSupplier present,
    List<Path> homes,
    @Nullable Library runtime,
    @Nullable Library collectives) {

  public Platform {
    homes = List.copyOf(homes);
  }

  /**
   * A shared library.
   *
   * @param prefix what stands for {@code cuda} or {@code nccl} in its function names
   * @param files its file names or paths, in the order to try them
   */
  public record Library(String prefix, List<String> files) {
    public Library {
      files = List.copyOf(files);
    }
  }

  /** Adds a candidate. Call it before anything asks for the current platform. */
  public static void register(Platform platform) {
    PlatformRegistry.global().register(platform);
  }

  /** The one that {@code ISORUN_PLATFORM} names, else the best present. Chosen once. */
  public static Platform current() {
    return PlatformRegistry.global().current();
  }
}
