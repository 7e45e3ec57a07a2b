package dev.isorun.internal.fork;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a {@link Jvm} is brought up. Tests cannot tell one start-up from another.
 *
 * @param flags go before the user's arguments, which therefore win
 * @param classPath the worker and the tests' class path, in an order that finds the same resources
 */
public record Startup(List<String> flags, List<Path> classPath) {
  /** No flags, and the worker in front of the class path. */
  public static Startup plain(List<Path> worker, Jvm jvm) {
    return new Startup(
        List.of(), Stream.concat(worker.stream(), jvm.classPath().stream()).toList());
  }
}
