package dev.isorun.internal.fork.clone.template;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.plan.CannotClone;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.FreshJvm;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.touch.Touches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The start of one fork as a clone.
 *
 * @param fresh of the JVM that takes over if the clone fails before its test starts
 */
public record CloneStart(
    WorkerRequest request, ForkHost host, ForkFiles files, Startup fresh, CloneLog log) {
  /** Starts it from a warm template, or afresh without one. */
  public ProcessTree from(@Nullable Origin origin) throws IOException {
    if (origin == null) {
      return afresh("its template has been ended");
    }
    try {
      return new ReplaceableClone(
          CloneLauncher.launch(
              origin.template(), request, origin.setup(), host, files, files.temporary()),
          this);
    } catch (CannotClone e) {
      return afresh(e.reason());
    }
  }

  /** Starts it again in a fresh JVM, with nothing left of what the clone wrote. */
  ProcessTree afresh(String reason) throws IOException {
    log.debug("a fresh JVM takes over " + files.directory().getFileName() + ", because " + reason);
    host.control().output().close(files);
    for (Path file : List.of(files.stdout(), files.stderr(), files.crashLog())) {
      Files.deleteIfExists(file);
    }
    requireNonNull(files.recording()).inherit(Touches.NONE);
    FileTrees.delete(files.temporary());
    Files.createDirectories(files.temporary());
    return new FreshJvm(fresh).start(request, host, files).tree();
  }
}
