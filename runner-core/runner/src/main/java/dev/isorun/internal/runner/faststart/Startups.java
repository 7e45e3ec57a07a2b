package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.Jvm;
import dev.isorun.internal.fork.Startup;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.util.List;

/** Decides how each fork's JVM is brought up. Thread-safe. */
public final class Startups {
  private final List<Path> worker;

  public Startups(Cache cache, boolean fast, Log log) {
    this.worker = cache.bundled("worker");
  }

  public Startup of(Jvm jvm) {
    return Startup.plain(worker, jvm);
  }

  public void close() {}
}
