package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The shared libraries that an executable gets in a fork's environment, according to {@code ldd},
 * or on macOS {@code otool}.
 *
 * @param files by the names under which they are linked; empty where that cannot be known
 */
public record LinkedLibraries(String executable, SortedMap<String, String> files) {
  private record Key(String name, Path directory, Map<String, @Nullable String> variables) {}

  private static final Pattern LINE =
      Pattern.compile("(?m)^\\s*(?:(\\S+) => )?(.*/([^/\\n]+)) \\((?:0x|compatibility version)");
  private static final Pattern COLLECTIVES = Pattern.compile("lib[nrm]ccl\\.so.*");
  private static final Map<Key, LinkedLibraries> KNOWN = new ConcurrentHashMap<>();

  public static LinkedLibraries of(String name, Jvm settings) {
    // A wrapper may run it in a container, with other libraries.
    if (!settings.wrapper().isEmpty()) {
      return new LinkedLibraries(name, new TreeMap<>());
    }
    Environment environment = settings.environment();
    Map<String, @Nullable String> variables = new HashMap<>();
    List.of("LD_LIBRARY_PATH", "LD_PRELOAD")
        .forEach(each -> variables.put(each, environment.get(each)));
    return KNOWN.computeIfAbsent(
        new Key(name, environment.directory(), variables), key -> ask(key, environment));
  }

  private static LinkedLibraries ask(Key key, Environment environment) {
    SortedMap<String, String> files = new TreeMap<>();
    try {
      String file = ForkHost.executable(key.name(), environment);
      List<String> command =
          ExternalCommand.find("otool").isPresent()
              ? List.of("otool", "-L", file)
              : List.of("ldd", file);
      Matcher line =
          LINE.matcher(
              ExternalCommand.run(command, key.directory(), key.variables(), Duration.ofSeconds(30))
                  .output());
      while (line.find()) {
        files.put(
            requireNonNullElse(line.group(1), line.group(3)),
            key.directory().resolve(line.group(2)).toString());
      }
    } catch (SetupException noLdd) {
      // Then nothing is known, and starting the executable gives any error of its own.
    }
    return new LinkedLibraries(key.name(), files);
  }

  /**
   * Starts the fork's stderr with the file of NCCL, RCCL or MCCL, so that its result says which
   * build it is about. The name of the file behind the links holds the version.
   */
  public void noteCollectives(ForkFiles fork) throws IOException {
    StringBuilder note = new StringBuilder();
    for (Map.Entry<String, String> library : files.entrySet()) {
      if (COLLECTIVES.matcher(library.getKey()).matches()) {
        note.append(
            "isorun: %s is %s\n"
                .formatted(
                    library.getKey(), Path.of(library.getValue()).toFile().getCanonicalPath()));
      }
    }
    if (!note.isEmpty()) {
      Files.writeString(fork.stderr(), note);
    }
  }

  private boolean links(String name, int version) {
    return files.containsKey(name + ".so." + version)
        || files.containsKey(name + "." + version + ".dylib");
  }

  /**
   * Refuses the launcher of another MPI, under which each rank is a world of one and may well pass.
   *
   * @param launcher as in {@code ISORUN_MPI}
   */
  public void checkMpi(@Nullable String launcher) {
    boolean openMpi = links("libmpi", 40);
    boolean mpich = links("libmpich", 12) || links("libmpi", 12);
    if ((openMpi && !mpich && "mpich".equals(launcher))
        || (mpich && !openMpi && "openmpi".equals(launcher))) {
      throw new SetupException(
          "%s is linked with %s, but mpirun is %s's: name the one that fits with --mpirun"
              .formatted(
                  executable, openMpi ? "Open MPI" : "MPICH", openMpi ? "MPICH" : "Open MPI"));
    }
  }
}
