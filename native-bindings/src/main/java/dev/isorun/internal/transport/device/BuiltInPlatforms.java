package dev.isorun.internal.transport.device;

import dev.isorun.transport.DataType;
import dev.isorun.transport.Platform;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The platforms that need no registration. */
public final class BuiltInPlatforms {
  public static final Platform CPU = new Platform("cpu", 1, () -> true, List.of(), null, null);

  private static final int GPU_PRIORITY = 5;
  private static final String MOORE_THREADS = "moore-threads";

  private BuiltInPlatforms() {}

  /**
   * @param root the file system's root, where hardware is detected
   */
  static List<Platform> all(UnaryOperator<@Nullable String> environment, Path root) {
    Machine machine = new Machine(environment, root);
    Platform.Library cuda =
        library("cuda", "libcudart.so", "libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0");
    Platform.Library nccl = library("nccl", "libnccl.so.2", "libnccl.so");
    Platform.Library hip =
        library(
            "hip", "libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5");
    Platform.Library rccl = library("nccl", "librccl.so.1", "librccl.so");
    Platform.Library mccl = library("mccl", "libmccl.so", "libmccl.so.2");
    return List.of(
        CPU,
        new Platform(
            "nvidia",
            GPU_PRIORITY,
            () -> machine.hasDevice("nvidia[0-9]*"),
            machine.homes("usr/local/cuda", "NCCL_HOME", "CUDA_HOME", "CUDA_PATH"),
            cuda,
            nccl),
        // Before AMD, whose driver's device file it shares.
        new Platform(
            "hygon",
            GPU_PRIORITY,
            () ->
                machine.hasDevice("kfd")
                    && machine.homes("opt/dtk", "DTKROOT", "DTK_ROOT").stream()
                        .anyMatch(Files::isDirectory),
            machine.homes("opt/dtk", "DTKROOT", "DTK_ROOT", "ROCM_PATH", "HIP_PATH"),
            hip,
            rccl),
        new Platform(
            "amd",
            GPU_PRIORITY,
            () -> machine.hasDevice("kfd"),
            machine.homes("opt/rocm", "ROCM_PATH", "HIP_PATH"),
            hip,
            rccl),
        new Platform(
            "iluvatar",
            GPU_PRIORITY,
            () -> machine.hasDevice("iluvatar*"),
            machine.homes("usr/local/corex"),
            cuda,
            nccl),
        new Platform(
            "metax",
            GPU_PRIORITY,
            () -> machine.hasPciVendor("0x9999"),
            machine.homes("opt/maca", "MACA_PATH"),
            library("mc", "libmcruntime.so"),
            mccl),
        new Platform(
            MOORE_THREADS,
            GPU_PRIORITY,
            () -> machine.hasDevice("mtgpu*"),
            machine.homes("usr/local/musa", "MUSA_ROOT", "MUSA_HOME", "MUSA_PATH"),
            library("musa", "libmusart.so"),
            mccl),
        new Platform(
            "cambricon",
            GPU_PRIORITY,
            () -> machine.hasDevice("cambricon*"),
            machine.homes("usr/local/neuware", "NEUWARE_HOME"),
            library("cnrt", "libcnrt.so"),
            null));
  }

  /** Whether a platform's collective library lacks a type that NCCL has. */
  public static boolean lacks(Platform platform, DataType type) {
    return type == DataType.BFLOAT16 && platform.name().equals(MOORE_THREADS);
  }

  private static Platform.Library library(String prefix, String... files) {
    return new Platform.Library(prefix, List.of(files));
  }

  private record Machine(UnaryOperator<@Nullable String> environment, Path root) {
    List<Path> homes(String usual, String... variables) {
      List<Path> homes = new ArrayList<>();
      for (String variable : variables) {
        String value = environment.apply(variable);
        if (value != null) {
          homes.add(Path.of(value));
        }
      }
      homes.add(root.resolve(usual));
      return homes;
    }

    boolean hasDevice(String glob) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(root.resolve("dev"), glob)) {
        return files.iterator().hasNext();
      } catch (IOException unreadable) {
        return false;
      }
    }

    boolean hasPciVendor(String id) {
      try (DirectoryStream<Path> devices =
          Files.newDirectoryStream(root.resolve("sys/bus/pci/devices"))) {
        for (Path device : devices) {
          if (Files.readString(device.resolve("vendor")).strip().equals(id)) {
            return true;
          }
        }
        return false;
      } catch (IOException unreadable) {
        return false;
      }
    }
  }
}
