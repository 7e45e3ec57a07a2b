package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.clone.template.CloneLog;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.runner.support.Cache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Whether forks can be clones on each JDK, found out by cloning it. */
final class CloningChecks {
  private CloningChecks() {}

  static List<Check> all() {
    Path scratch = null;
    try {
      scratch = Files.createTempDirectory("isorun-doctor-");
      List<Path> worker = Cache.locate(scratch.resolve("cache")).bundled("worker");
      try (ForkHost host = new ForkHost(scratch);
          TemplatePool pool = TemplatePool.forOneRun(scratch);
          Cloner cloner =
              new Cloner(host, pool, jvm -> Startup.plain(worker, jvm), CloneLog.silent())) {
        Environment inherited = new Environment(scratch, Map.of(), false);
        return JdkChecks.installed().stream()
            .map(
                jdk ->
                    check(
                        cloner,
                        new Jvm(
                            jdk, List.of(), List.of(), List.of(), Map.of(), Map.of(), inherited)))
            .toList();
      }
    } catch (IOException | SetupException e) {
      return List.of(
          Check.of(Check.State.PROBLEM, "cloning", "it could not be tried: " + e.getMessage()));
    } finally {
      if (scratch != null) {
        FileTrees.delete(scratch);
      }
    }
  }

  private static Check check(Cloner cloner, Jvm jvm) {
    String name = "Java " + jvm.jdk().version();
    return cloner
        .tryCloning(jvm)
        .map(why -> Check.of(Check.State.MISSING, name, "forks start fresh, because " + why))
        .orElseGet(
            () -> Check.found(name, "forks are clones: a frozen JVM was copied, and the copy ran"));
  }
}
