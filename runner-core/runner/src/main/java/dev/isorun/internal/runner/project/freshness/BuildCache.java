package dev.isorun.internal.runner.project.freshness;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.project.JavaAgents;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.FileStamps;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A build's last answer, which is reused only while nothing that it could depend on changes. */
public final class BuildCache {
  private final BuildTool tool;
  private final ProjectRequest request;
  private final Path file;

  /** Whether the last answer was stale only because files in the build's directories changed. */
  private boolean sameInputs;

  public BuildCache(BuildTool tool, ProjectRequest request) {
    this.tool = tool;
    this.request = request;
    Digest key = new Digest().add(tool.name()).add(request.root().toString());
    this.file = request.internal("builds").resolve(key.addAll(tool.arguments()).hex());
  }

  /** Facts that call for a build that pauses may be old or incomplete. */
  public BuildFacts recallOrAsk() {
    BuildFacts known = recall();
    if (known != null) {
      return known;
    }
    // In the cache, because runs with different state directories still share the build's output.
    Path lock =
        request.cache().directory().resolve("locks/" + new Digest().add("" + tool.top()).hex());
    try {
      Files.createDirectories(lock.getParent());
      try (FileChannel channel =
          FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        acquire(channel);
        known = recall();
        return known != null ? known : ask();
      }
    } catch (IOException e) {
      throw IoErrors.cannot("keep the answer of " + tool.name() + " in " + file.getParent(), e);
    }
  }

  /** Makes the next run ask the build again. */
  public void forget() {
    file.toFile().delete();
  }

  private @Nullable BuildFacts recall() {
    List<String> refresh = List.of("-U", "--update-snapshots", "--refresh-dependencies");
    BuildFacts facts = BuildFacts.recall(file);
    sameInputs = false;
    if (request.needsPause(facts)) {
      return facts;
    }
    if (!facts.has("settingsStamp") || !Collections.disjoint(request.buildArgs(), refresh)) {
      return null;
    }
    BuildStamps stamps = new BuildStamps(facts, tool, request.stateDirectory(), Long.MAX_VALUE);
    sameInputs =
        facts.text("settingsStamp").equals(stamps.settings())
            && (!request.build() || facts.text("contentsStamp").equals(stamps.contents()));
    boolean current =
        sameInputs
            && (!request.build() || new BuildOutputs(facts, request.stateDirectory()).areIntact());
    request.log().debug(tool.name() + (current ? ": nothing changed" : ": something changed"));
    return current ? facts : null;
  }

  private void acquire(FileChannel channel) throws IOException {
    if (channel.tryLock() != null) {
      return;
    }
    request.log().info("Waiting for another run to build " + tool.top());
    long deadline = System.nanoTime() + BuildTool.LIMIT.toNanos();
    try {
      while (channel.tryLock() == null) {
        if (System.nanoTime() - deadline > 0) {
          throw new SetupException("another run is still building " + tool.top() + ": end it");
        }
        Thread.sleep(100);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("interrupted while another run was building " + tool.top(), e);
    }
  }

  private BuildFacts ask() throws IOException {
    request
        .log()
        .info((request.build() ? "Building with " : "Reading settings with ") + tool.name());
    Files.createDirectories(file.getParent());
    // Only its owner can read a temporary file, and a build's properties may hold secrets.
    Path answer = Files.createTempFile(file.toAbsolutePath().getParent(), "answer", ".tmp");
    try {
      Map<String, String> rewrittenBefore = new HashMap<>();
      BuildFacts last = BuildFacts.recall(file);
      BuildOutputs outputsBefore = new BuildOutputs(last, request.stateDirectory());
      for (Path earlier : last.paths("rewritten")) {
        rewrittenBefore.put(earlier.toString(), Digest.ofFiles(List.of(earlier)));
      }
      // By the file system's clock, which can lag behind the JVM's.
      long start = Files.getLastModifiedTime(answer).toMillis();
      tool.build(answer, null);
      BuildFacts facts = BuildFacts.read(answer).ignoring(request.ignoredSettings());
      if (!facts.has("abandoned")) {
        facts = facts.plus(libraries(facts));
        facts =
            facts.plus(
                new BuildOutputs(facts, request.stateDirectory())
                    .record(outputsBefore, sameInputs));
        facts =
            facts.plus(
                stampsOf(
                    new BuildStamps(facts, tool, request.stateDirectory(), start),
                    rewrittenBefore));
      }
      facts.store(file);
      return facts;
    } finally {
      Files.deleteIfExists(answer);
    }
  }

  /** What the build does not name itself: agents and linked jars. */
  private Message libraries(BuildFacts answered) {
    Set<Path> jars = new LinkedHashSet<>();
    for (TestModule module : tool.modules(answered)) {
      jars.addAll(JavaAgents.jars(module));
      jars.addAll(module.classPath());
    }
    jars.addAll(FileStamps.linkedFrom(List.copyOf(jars)));
    jars.removeIf(Files::isDirectory);
    answered.paths("output").forEach(jars::remove);
    answered.paths("library").forEach(jars::remove);
    return BuildFacts.section().withAll("library", jars);
  }

  /**
   * A file that changed while the build ran may have been saved too late for it, and then the
   * answer gets no stamps. It is taken for the build's own work only if the build before changed it
   * too; an input of the build must also have kept its content.
   */
  private Message stampsOf(BuildStamps stamps, Map<String, String> rewrittenBefore) {
    String settings = stamps.settings();
    String contents = request.build() ? stamps.contents() : null;
    boolean trusted = true;
    for (Map.Entry<Path, Boolean> changed : stamps.changed().entrySet()) {
      String before = rewrittenBefore.get(changed.getKey().toString());
      if (before == null
          || (changed.getValue() && !before.equals(Digest.ofFiles(List.of(changed.getKey()))))) {
        request.log().debug(changed.getKey() + " changed during the build");
        trusted = false;
      }
    }
    Message section = BuildFacts.section().withAll("rewritten", stamps.changed().keySet());
    return trusted
        ? section.with("settingsStamp", settings).with("contentsStamp", contents)
        : section;
  }
}
