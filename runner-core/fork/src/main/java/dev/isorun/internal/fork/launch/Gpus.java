package dev.isorun.internal.fork.launch;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.UsageException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the GPUs that tests may be given, as the ids that the vendors' variables take. */
public final class Gpus {
  private static final String CUDA = "CUDA_VISIBLE_DEVICES";
  private static final String HIP = "HIP_VISIBLE_DEVICES";
  public static final List<String> VARIABLES = List.of(CUDA, HIP);

  private Gpus() {}

  /**
   * @param named by the user; null to take all that the shell allows
   */
  static List<String> pool(@Nullable List<String> named, Map<String, String> shell) {
    return pool(named, shell, new File("/dev/nvidiactl").exists());
  }

  /**
   * The numbers under which a process that inherits the shell's variables sees these GPUs of the
   * pool.
   */
  public static List<String> numbers(List<String> ids) {
    if (VARIABLES.stream().allMatch(name -> System.getenv(name) == null)) {
      return ids;
    }
    List<String> visible = pool(null, System.getenv());
    return ids.stream().map(id -> Integer.toString(visible.indexOf(id))).toList();
  }

  /** CUDA reads only its own variable. HIP reads CUDA's only if its own is not set. */
  static List<String> pool(
      @Nullable List<String> named, Map<String, String> shell, boolean nvidiaDriver) {
    for (String variable : nvidiaDriver ? List.of(CUDA, HIP) : List.of(HIP, CUDA)) {
      String value = shell.get(variable);
      if (value != null) {
        // The runtimes stop at the first id that is not valid, and -1 is the usual one.
        List<String> allowed =
            Arrays.stream(value.split(","))
                .map(String::strip)
                .takeWhile(id -> id.matches("\\d+|(GPU|MIG)-.+"))
                .distinct()
                .toList();
        if (named != null && !allowed.containsAll(named)) {
          throw new UsageException(
              "--gpus %s goes beyond %s=%s: name only those, or unset it"
                  .formatted(String.join(",", named), variable, value));
        }
        return named != null ? named : allowed;
      }
    }
    return named != null
        ? named
        : IntStream.range(0, detect(shell)).mapToObj(Integer::toString).toList();
  }

  private static int detect(Map<String, String> shell) {
    if (ExternalCommand.find("nvidia-smi").isPresent()) {
      ExternalCommand.Result list = ExternalCommand.ask("nvidia-smi", "-L");
      int count = (int) list.output().lines().filter(line -> line.startsWith("GPU ")).count();
      if (count > 0) {
        return count;
      }
    }
    int count = 0;
    for (File node :
        requireNonNullElse(
            new File("/sys/class/kfd/kfd/topology/nodes").listFiles(), new File[0])) {
      try {
        count +=
            Files.readAllLines(node.toPath().resolve("properties")).stream()
                    .anyMatch(line -> line.matches("simd_count [1-9].*"))
                ? 1
                : 0;
      } catch (IOException e) {
        // A GPU that this container may not use.
      }
    }
    // HIP numbers only those that ROCr shows it.
    String shown = shell.get("ROCR_VISIBLE_DEVICES");
    return shown == null ? count : Math.min(count, shown.isBlank() ? 0 : shown.split(",").length);
  }
}
