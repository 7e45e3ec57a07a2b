package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The hosts that the user gave {@code mpirun}. Only their names are understood here.
 *
 * @param entries as written, such as {@code a}, {@code a:4} or {@code a slots=4}
 */
record Hosts(List<String> entries) {
  /** Takes the formats of Open MPI and of MPICH. */
  static Hosts read(Path file) {
    try {
      Hosts hosts =
          new Hosts(
              Files.readAllLines(file).stream()
                  .map(line -> line.split("#", 2)[0].strip())
                  .filter(line -> !line.isEmpty())
                  .toList());
      if (hosts.entries.isEmpty()) {
        throw new UsageException("the host file " + file + " names no host: write one to a line");
      }
      return hosts;
    } catch (IOException e) {
      throw new UsageException("cannot read the host file " + file + " as text");
    }
  }

  /** How many different ones there are. */
  int count() {
    return (int) entries.stream().map(Hosts::name).distinct().count();
  }

  /** All entries of the first {@code most} hosts. */
  Hosts first(int most) {
    Set<String> kept =
        entries.stream().map(Hosts::name).distinct().limit(most).collect(Collectors.toSet());
    return new Hosts(entries.stream().filter(entry -> kept.contains(name(entry))).toList());
  }

  private static String name(String entry) {
    return entry
        .split("\\s", 2)[0]
        .replaceFirst("^.*@", "")
        .replaceFirst("^([^:]+):\\d+(:\\w+=.*)?$", "$1");
  }
}
