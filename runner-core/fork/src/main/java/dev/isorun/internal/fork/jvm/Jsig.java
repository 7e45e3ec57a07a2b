package dev.isorun.internal.fork.jvm;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.os.OperatingSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The JDK's libjsig, which puts native libraries' signal handlers behind the JVM's own. */
public final class Jsig {
  private static final String VARIABLE = OperatingSystem.CURRENT.preloadVariable();

  private Jsig() {}

  public static Optional<Path> in(Jdk jdk) {
    String arch = System.getProperty("os.arch");
    // Where a JDK may keep the library. All but the first are Java 8's.
    return Stream.of("lib", "jre/lib/" + arch, "lib/" + arch, "jre/lib")
        .map(directory -> jdk.home().resolve(directory).resolve(System.mapLibraryName("jsig")))
        .filter(Files::isRegularFile)
        .findFirst();
  }

  /**
   * The variable that preloads it. What the environment already preloads stays in front, where a
   * sanitizer's runtime has to be.
   *
   * @throws SetupException if this JDK has none that can be preloaded
   */
  public static Map<String, String> preload(Jdk jdk, Environment environment) {
    String library =
        in(jdk)
            .orElseThrow(
                () ->
                    new SetupException(
                        "jsig needs libjsig, which %s lacks: name another JDK with --java"
                            .formatted(jdk.home())))
            .toString();
    if (!OperatingSystem.CURRENT.canPreload(library)) {
      throw new SetupException(
          "%s cannot hold a path with a space or a colon, and jsig needs %s: move the JDK, or name another with --java"
              .formatted(VARIABLE, library));
    }
    String earlier = requireNonNullElse(environment.get(VARIABLE), "");
    if (earlier.contains(library)) {
      return Map.of(VARIABLE, earlier);
    }
    return Map.of(VARIABLE, earlier.isBlank() ? library : earlier + ":" + library);
  }

  /** Whether {@link #preload} works for this JDK. */
  public static boolean isUsableIn(Jdk jdk) {
    return in(jdk)
        .filter(library -> OperatingSystem.CURRENT.canPreload(library.toString()))
        .isPresent();
  }
}
