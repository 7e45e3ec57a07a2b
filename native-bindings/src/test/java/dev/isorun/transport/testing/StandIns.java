package dev.isorun.transport.testing;

import dev.isorun.transport.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Compiles the C stand-ins, each variant once. */
public final class StandIns {
  private static final Map<String, Path> BUILT = new ConcurrentHashMap<>();

  private StandIns() {}

  public static Path build(String source, String... macros) {
    Needs.program("cc", "gcc");
    return BUILT.computeIfAbsent(
        source + "-" + String.join("-", macros),
        name -> {
          Path library = Child.WORK.resolve("lib" + name + ".so");
          List<String> command =
              new ArrayList<>(
                  List.of(
                      "cc",
                      "-shared",
                      "-fPIC",
                      "-pthread",
                      "-Wall",
                      "-Werror",
                      "-o",
                      library.toString(),
                      Child.FIXTURES.resolve("native-standins/" + source + ".c").toString()));
          Arrays.stream(macros).forEach(macro -> command.add("-D" + macro));
          Child.run(Map.of(), command).succeeded();
          return library;
        });
  }

  /** A platform on the stand-in vendor library, as built with its default prefixes. */
  public static Platform platform(Path vendor) {
    List<String> files = List.of(vendor.toString());
    return new Platform(
        "stand-in",
        9,
        () -> true,
        List.of(),
        new Platform.Library("cuda", files),
        new Platform.Library("nccl", files));
  }
}
