package dev.isorun.internal.transport.ffi;

import static dev.isorun.transport.TransportException.Status.NOT_FOUND;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.isorun.transport.TransportException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A loaded shared library. It is never unloaded: its threads and exit hooks may still run. */
public final class SharedLibrary {
  private static final String SEARCH_PATH = "ISORUN_LIBRARY_PATH";
  private static final byte[] ELF_32 = {0x7f, 'E', 'L', 'F', 1};

  /**
   * RTLD_NOW, so that a missing symbol fails the load and not the process; and not RTLD_GLOBAL,
   * because Open MPI and MPICH, like NCCL and RCCL, use the same names.
   */
  private static final Map<String, Integer> OPTIONS =
      Map.of(com.sun.jna.Library.OPTION_OPEN_FLAGS, 2);

  /** JNA unloads a library that is no longer reachable. */
  private static final Map<String, SharedLibrary> LOADED = new ConcurrentHashMap<>();

  private final NativeLibrary library;
  private final String name;
  private final Map<String, Long> addresses = new ConcurrentHashMap<>();

  private SharedLibrary(NativeLibrary library, String name) {
    this.library = library;
    this.name = name;
  }

  /**
   * Loads the first file that works. A name with a slash is a path. Others are looked for in {@code
   * ISORUN_LIBRARY_PATH}, in {@code LD_LIBRARY_PATH}, under the homes, and then by the system's
   * loader. A broken file in one of the two variables' directories is an error: going on would test
   * another build than the one that the user chose.
   *
   * @param fix a sentence for the error, on how to get the library
   */
  public static SharedLibrary load(String what, List<String> files, List<Path> homes, String fix) {
    if (!System.getProperty("os.name").equals("Linux")
        || !System.getProperty("os.arch").matches("amd64|aarch64")) {
      throw new TransportException(NOT_SUPPORTED, what + " needs Linux on x86-64 or AArch64");
    }
    StringBuilder tried = new StringBuilder();
    Set<String> chosen = within(chosenDirectories(), files);
    for (String candidate : candidates(chosen, files, homes)) {
      boolean isPath = candidate.contains("/");
      String problem = "no such file";
      if (!isPath || new File(candidate).exists()) {
        try {
          return LOADED.computeIfAbsent(candidate, SharedLibrary::open);
        } catch (UnsatisfiedLinkError e) {
          // JNA lists each of its own attempts; the first is the loader's word on this very name.
          problem =
              String.valueOf(e.getMessage())
                  .lines()
                  .limit(2)
                  .reduce("", (first, last) -> last)
                  .replace(candidate + ": ", "");
          if (chosen.contains(candidate) && !is32Bit(candidate)) {
            throw new TransportException(
                SYSTEM_ERROR,
                "cannot load %s from %s: %s. Rebuild it, or take its directory out of %s and LD_LIBRARY_PATH."
                    .formatted(what, candidate, problem, SEARCH_PATH));
          }
        }
      }
      tried
          .append("\n  ")
          .append(candidate)
          .append(isPath ? "" : " (LD_LIBRARY_PATH and the system's directories)")
          .append(": ")
          .append(problem);
    }
    throw new TransportException(
        NOT_FOUND, "cannot load " + what + ". Looked for:" + tried + "\n" + fix);
  }

  /** The usual last sentence of a missing library's error. */
  public static String installOrPoint(String install) {
    return "Install " + install + ", or add its directory to " + SEARCH_PATH + ".";
  }

  private static SharedLibrary open(String file) {
    return new SharedLibrary(
        SignalGuard.around(() -> NativeLibrary.getInstance(file, OPTIONS)), file);
  }

  private static Stream<String> chosenDirectories() {
    return Stream.of(SEARCH_PATH, "LD_LIBRARY_PATH")
        .flatMap(name -> Arrays.stream(System.getenv().getOrDefault(name, "").split(":")))
        .filter(entry -> !entry.isEmpty());
  }

  private static Set<String> within(Stream<String> directories, List<String> files) {
    return directories
        .flatMap(
            directory ->
                files.stream()
                    .filter(file -> !file.contains("/"))
                    .map(file -> new File(directory, file).getAbsolutePath()))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static Set<String> candidates(Set<String> chosen, List<String> files, List<Path> homes) {
    Set<String> candidates = new LinkedHashSet<>(chosen);
    candidates.addAll(
        within(homes.stream().flatMap(home -> Stream.of(home + "/lib64", home + "/lib")), files));
    files.forEach(
        file -> candidates.add(file.contains("/") ? new File(file).getAbsolutePath() : file));
    return candidates;
  }

  /** The system's loader passes over such a file too. */
  private static boolean is32Bit(String file) {
    try (InputStream in = new FileInputStream(file)) {
      return Arrays.equals(in.readNBytes(ELF_32.length), ELF_32);
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** A symbol's address, or 0. */
  public long find(String symbol) {
    return addresses.computeIfAbsent(symbol, this::lookUp);
  }

  private long lookUp(String symbol) {
    try {
      return Pointer.nativeValue(library.getGlobalVariableAddress(symbol));
    } catch (UnsatisfiedLinkError absent) {
      return 0;
    }
  }

  /** The address of a symbol that must be there. */
  public long require(String symbol) {
    long address = find(symbol);
    if (address == 0) {
      throw new TransportException(
          NOT_FOUND, name + " has no symbol " + symbol + ": it is another library, or too old");
    }
    return address;
  }

  public NativeFunction function(String symbol) {
    return new NativeFunction(require(symbol));
  }

  /** The highest N in the range for which {@code prefix + N} is exported. */
  public int newestVersion(String prefix, int oldest, int newest) {
    for (int version = newest; version >= oldest; version--) {
      if (find(prefix + version) != 0) {
        return version;
      }
    }
    throw new TransportException(
        NOT_FOUND,
        "%s exports none of %s%d to %s%d: it is not such a plugin, or its version is not supported"
            .formatted(name, prefix, oldest, prefix, newest));
  }

  /** The file in which the loader found a symbol. */
  public String fileOf(String symbol) {
    return Libc.fileOf(require(symbol));
  }
}
