package dev.isorun.internal.fork.os;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Process control from {@link ProcessHandle} alone. It misses a descendant that was started and
 * orphaned between two looks.
 */
final class PortableProcesses implements ProcessControl {
  private final ForkOutput output;

  PortableProcesses(ForkOutput output) {
    this.output = output;
  }

  @Override
  public ForkOutput output() {
    return output;
  }

  @Override
  public ProcessTree start(ProcessBuilder builder, ForkLogs files) throws IOException {
    return adopt(builder.start(), newMarker(), files);
  }

  @Override
  public String newMarker() {
    return "";
  }

  @Override
  public ProcessTree adopt(Process process, String marker, ForkLogs files) {
    Set<ProcessHandle> seen = new LinkedHashSet<>(List.of(process.toHandle()));
    return new ProcessTree() {
      @Override
      public Process process() {
        return process;
      }

      @Override
      public void observe() {
        process.descendants().forEach(seen::add);
      }

      @Override
      public List<ProcessHandle> members() {
        observe();
        seen.removeIf(member -> !member.isAlive());
        return List.copyOf(seen);
      }
    };
  }

  @Override
  public void discard(Path file, long from, long to) {
    // There is no portable way; the log is cut when its fork has ended.
  }

  @Override
  public void close() {
    // Nothing is held. Workers end themselves when their parent dies.
  }
}
