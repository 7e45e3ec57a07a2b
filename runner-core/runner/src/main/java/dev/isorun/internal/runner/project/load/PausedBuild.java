package dev.isorun.internal.runner.project.load;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.frameworks.Frameworks;
import dev.isorun.internal.runner.project.freshness.BuildCache;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A build that goes its own way, and pauses at each test execution or task while the runner runs
 * its tests. So what comes before tests, such as a service, is there, and what follows them runs
 * after them.
 *
 * <p>The probe appends the execution's facts to a file, and waits until the file that they name as
 * their {@code ticket} exists. It also watches a lock that the runner holds. Once that is released,
 * by {@link #close} or by the runner's death, the build does no more than stop the services it
 * started, and adds the fact {@code abandoned}. It names each step that follows tests as {@code
 * afterTests}, and adds {@code failedStep} if one fails. What even a single test needs the running
 * build for is {@code aroundTests}.
 */
public final class PausedBuild implements AutoCloseable {

  private static final Duration STOP_LIMIT = Duration.ofMinutes(5);
  private static final long POLL_MILLIS = 50;

  private final ProjectRequest request;
  private final Path root;
  private final Path directory;
  private final Path answer;
  private final BuildTool tool;
  private final boolean integration;
  private final List<String> failedSteps = new ArrayList<>();
  private final FileChannel lock;
  private final FutureTask<Boolean> build;
  private final Set<String> handled = new HashSet<>();
  private final List<TestModule> modules = new ArrayList<>();
  private @Nullable Path ticket;
  private BuildFacts paused = BuildFacts.NONE;
  private boolean ended;

  private PausedBuild(Path root, ProjectRequest request, boolean integration) throws IOException {
    this.root = root;
    this.request = request;
    this.tool = Projects.toolFor(request);
    this.integration = integration;
    request.log().info("Building with " + tool.name());
    Path builds = Files.createDirectories(request.internal("builds"));
    deleteLeftovers(builds);
    // Only its owner can read a temporary directory, and a build's properties may hold secrets.
    this.directory = Files.createTempDirectory(builds, "running");
    this.answer = Files.createFile(directory.resolve("facts"));
    this.lock =
        FileChannel.open(
            directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    lock.lock();
    this.build =
        new FutureTask<>(
            () -> tool.build(answer, new BuildTool.Pause(directory, integration)), true);
    Thread thread = new Thread(build, "isorun-build");
    thread.setDaemon(true);
    thread.start();
  }

  /** Of runs that were killed, once their builds have had the time to stop. */
  private static void deleteLeftovers(Path builds) throws IOException {
    try (DirectoryStream<Path> earlier = Files.newDirectoryStream(builds, "running*")) {
      for (Path other : earlier) {
        Path file = other.resolve("lock");
        boolean free;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
          long idle = System.currentTimeMillis() - other.resolve("facts").toFile().lastModified();
          free = idle > STOP_LIMIT.toMillis() && channel.tryLock() != null;
        } catch (NoSuchFileException startingOrEnding) {
          continue;
        }
        if (free) {
          FileTrees.delete(other);
        }
      }
    }
  }

  /** Names the steps after the tests that the facts give as {@code leftOut}. */
  static void sayLeftOut(BuildFacts facts, Log log) {
    if (facts.has("leftOut")) {
      log.warn(
          "left out, since only a run that builds and runs all tests includes them: "
              + String.join(", ", new LinkedHashSet<>(facts.texts("leftOut"))));
    }
  }

  /** {@code integration} makes Maven go on to the tests that need the packaged project. */
  public static PausedBuild start(Path root, ProjectRequest request, boolean integration) {
    if (!request.build()) {
      throw new UsageException(
          "--integration needs the build, to package the project and start its services: leave out"
              + " --no-build");
    }
    try {
      return new PausedBuild(root, request, integration);
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + request.stateDirectory(), e);
    }
  }

  /** False once {@link #next} has returned the last part. */
  public boolean hasNext() {
    return !ended;
  }

  /**
   * Lets the build go on to its next execution that has tests, and returns that. The last part
   * follows the end of the build.
   *
   * @throws SetupException if the build fails, or this thread is interrupted
   */
  public Project next() {
    try {
      if (ticket != null) {
        Path results = answerFile();
        if (results != null && Files.exists(results)) {
          Files.move(results, ticket, StandardCopyOption.ATOMIC_MOVE);
        } else {
          Files.createFile(ticket);
        }
        ticket = null;
      }
      for (long seen = -1; !build.isDone(); Thread.sleep(POLL_MILLIS)) {
        long length = answer.toFile().length();
        TestModule module = length == seen ? null : takePaused();
        if (module != null) {
          modules.add(module);
          return new Project(root, List.of(module), Project.Part.EXECUTION);
        }
        seen = length;
      }
      ended = true;
      finish(BuildFacts.read(answer));
      return new Project(root, List.copyOf(modules), Project.Part.PROGRAMS);
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + directory, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("the build was interrupted", e);
    }
  }

  private void finish(BuildFacts facts) throws InterruptedException {
    try {
      build.get();
    } catch (ExecutionException e) {
      String message = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
      if (!facts.has("failedStep")) {
        throw new SetupException(message, e);
      }
      failedSteps.add(
          "%s failed, and the build ended there. %s".formatted(facts.text("failedStep"), message));
      return;
    }
    sayLeftOut(facts, request.log());
    if (!integration) {
      tool.sayWhatIsLeftOut(facts);
      if (!request.needsPause(facts)) {
        new BuildCache(tool, request).forget();
      }
    }
  }

  /** Where the build wants the results of the part that it is paused at; null if it wants none. */
  public @Nullable Path answerFile() {
    return ticket != null && paused.has("replays") ? directory.resolve("results") : null;
  }

  /** The facts of the part that it is paused at. */
  public BuildFacts pausedAt() {
    return paused;
  }

  /** The module of that part. */
  public TestModule currentModule() {
    return modules.get(modules.size() - 1);
  }

  /** Whether the build has said that it pauses nowhere else. */
  public boolean isAtOnlyTests() {
    return paused.has("onlyTests");
  }

  /** Why each step after the tests has failed, once the last part has been returned. */
  public List<String> failedSteps() {
    return List.copyOf(failedSteps);
  }

  private @Nullable TestModule takePaused() {
    for (BuildFacts execution :
        BuildFacts.read(answer).ignoring(request.ignoredSettings()).testSections()) {
      if (execution.has("ticket") && handled.add(execution.text("ticket"))) {
        ticket = execution.path("ticket");
        paused = execution;
        return Frameworks.complete(tool.pausedAt(execution), request);
      }
    }
    return null;
  }

  /** Waits for the build to stop the services that are up, and ends it if that takes too long. */
  @Override
  public void close() {
    try {
      lock.close();
      if (!ended) {
        request.log().info("Waiting for " + tool.name() + " to stop what it has started");
        build.get(STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (ExecutionException e) {
      if (!BuildFacts.read(answer).has("abandoned")) {
        request.log().warn(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
      }
    } catch (IOException | TimeoutException | InterruptedException e) {
      build.cancel(true);
      request.log().warn(tool.name() + " did not end in time: its services may still run");
    } finally {
      FileTrees.delete(directory);
    }
  }
}
