package dev.isorun.internal.transport.ffi;

import static dev.isorun.transport.TransportException.Status.NOT_FOUND;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.isorun.transport.TransportException;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A loaded shared library. It is never unloaded: its threads and exit hooks may still run. */
public final class SharedLibrary {
  private static final String SEARCH_PATH = "ISORUN_LIBRARY_PATH";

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

  private SharedLibrary(NativeLibrary library, String name) {
    this.library = library;
    this.name = name;
  }

  /**
   * Loads the first file that works. A name with a slash is a path. Others are looked for in {@code
   * ISORUN_LIBRARY_PATH}, under the homes, and then by the system's loader.
   *
   * @param fix a sentence for the error, on how to get the library
   */
  public static SharedLibrary load(String what, List<String> files, List<Path> homes, String fix) {
    if (!System.getProperty("os.name").equals("Linux")
        || !System.getProperty("os.arch").matches("amd64|aarch64")) {
      throw new TransportException(NOT_SUPPORTED, what + " needs Linux on x86-64 or AArch64");
    }
    StringBuilder tried = new StringBuilder();
    for (String candidate : candidates(files, homes)) {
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

  private static Set<String> candidates(List<String> files, List<Path> homes) {
    List<String> directories = new ArrayList<>();
    String searchPath = Environment.get(SEARCH_PATH);
    if (searchPath != null) {
      Arrays.stream(searchPath.split(":"))
          .filter(entry -> !entry.isEmpty())
          .forEach(directories::add);
    }
    for (Path home : homes) {
      directories.add(home + "/lib64");
      directories.add(home + "/lib");
    }
    Set<String> candidates = new LinkedHashSet<>();
    for (String directory : directories) {
      files.stream()
          .filter(file -> !file.contains("/"))
          .forEach(file -> candidates.add(new File(directory, file).getAbsolutePath()));
    }
    files.forEach(
        file -> candidates.add(file.contains("/") ? new File(file).getAbsolutePath() : file));
    return candidates;
  }

  /** A symbol's address, or 0. */
  public long find(String symbol) {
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
