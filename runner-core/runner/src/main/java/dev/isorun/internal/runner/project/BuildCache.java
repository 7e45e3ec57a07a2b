package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A build's last answer, which stands until something that the build read or wrote changes. */
final class BuildCache {
  private final BuildTool tool;
  private final ProjectRequest request;
  private final Path file;

  BuildCache(BuildTool tool, ProjectRequest request) {
    this.tool = tool;
    this.request = request;
    Digest key = new Digest().add(tool.name()).add(request.root().toString());
    this.file =
        request.stateDirectory().resolve("builds").resolve(key.addAll(request.buildArgs()).hex());
  }

  BuildFacts recallOrAsk() {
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

  private @Nullable BuildFacts recall() {
    List<String> refresh = List.of("-U", "--update-snapshots", "--refresh-dependencies");
    String text = BuildFiles.textOf(file);
    if (text.isEmpty() || !Collections.disjoint(request.buildArgs(), refresh)) {
      return null;
    }
    try {
      BuildFacts facts = BuildFacts.parse(text);
      BuildStamps stamps = new BuildStamps(facts, request.stateDirectory());
      boolean current =
          facts.text("settingsStamp").equals(stamps.settings(tool))
              && (!request.build() || facts.text("contentsStamp").equals(stamps.contents()));
      request.log().debug(tool.name() + (current ? ": nothing changed" : ": something changed"));
      return current ? facts : null;
    } catch (IllegalArgumentException e) {
      // A damaged file is the same as none.
      return null;
    }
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
      long start = System.currentTimeMillis();
      tool.ask(answer);
      StringBuilder text = new StringBuilder(BuildFiles.textOf(answer)).append('\n');
      BuildFacts answered = BuildFacts.parse(text.toString());
      for (String name : new BuildStamps(answered, request.stateDirectory()).variablesRead()) {
        text.append(BuildFacts.line("variable", name));
      }
      for (TestModule module : tool.modules(answered)) {
        for (Path agent : JavaAgents.jars(module)) {
          text.append(BuildFacts.line("library", agent.toString()));
        }
      }
      BuildFacts facts = BuildFacts.parse(text.toString());
      BuildStamps stamps = new BuildStamps(facts, request.stateDirectory());
      String settings = BuildFacts.line("settingsStamp", stamps.settings(tool));
      String contents = request.build() ? BuildFacts.line("contentsStamp", stamps.contents()) : "";
      // A file that was saved while the build ran may have come too late for it.
      if (stamps.newestInput() < start) {
        text.append(settings).append(contents);
      }
      Files.writeString(answer, text);
      Files.move(answer, file, StandardCopyOption.ATOMIC_MOVE);
      return facts;
    } finally {
      Files.deleteIfExists(answer);
    }
  }
}
