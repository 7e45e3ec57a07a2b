package dev.isorun.internal.runner.project;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A Maven that goes through the lifecycle as far as its last tests and the stopping of their
 * services, and pauses at each Surefire and Failsafe execution while the runner runs its tests.
 *
 * <p>The probe appends the execution's facts to a file, and waits until the file that they name as
 * their {@code ticket} exists. It also watches a lock that the runner holds. Once that is released,
 * by {@link #close} or by the runner's death, Maven does no more than stop the services it started.
 */
public final class IntegrationBuild implements AutoCloseable {
  private static final Duration STOP_LIMIT = Duration.ofMinutes(5);
  private static final long POLL_MILLIS = 50;

  private final ProjectRequest request;
  private final Path root;
  private final Path directory;
  private final Path answer;
  private final MavenBuild maven;
  private final FileChannel lock;
  private final FutureTask<Boolean> build;
  private final Set<String> handled = new HashSet<>();
  private final List<TestModule> modules = new ArrayList<>();
  private @Nullable Path ticket;
  private boolean ended;

  private IntegrationBuild(ProjectRequest asked) throws IOException {
    this.root = asked.root().toAbsolutePath().normalize();
    this.request = Projects.resolved(asked);
    this.maven = new MavenBuild(request);
    Path builds = Files.createDirectories(request.stateDirectory().resolve("builds"));
    // Only its owner can read a temporary directory, and a build's properties may hold secrets.
    this.directory = Files.createTempDirectory(builds, "running");
    this.answer = Files.createFile(directory.resolve("facts"));
    this.lock =
        FileChannel.open(
            directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    lock.lock();
    this.build = new FutureTask<>(() -> maven.runPausing(answer, directory), true);
    Thread thread = new Thread(build, "isorun-maven");
    thread.setDaemon(true);
    thread.start();
  }

  /** Whether this is a Maven project. Gradle has no lifecycle to pause in. */
  public static boolean isPossibleAt(Path root) {
    return MavenBuild.isAt(root);
  }

  public static IntegrationBuild start(ProjectRequest request) {
    if (!request.build()) {
      throw new UsageException(
          "--integration needs the build, to package the project and start its services: leave out --no-build");
    }
    request.log().info("Building with Maven");
    try {
      return new IntegrationBuild(request);
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + request.stateDirectory(), e);
    }
  }

  /** False once {@link #next} has returned the last part. */
  public boolean hasNext() {
    return !ended;
  }

  /**
   * Lets Maven go on to its next execution that has tests, and returns that. The last part follows
   * the end of the build.
   *
   * @throws SetupException if the build fails, or this thread is interrupted
   */
  public Project next() {
    try {
      if (ticket != null) {
        Files.createFile(ticket);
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
      build.get();
      maven.warnOfOtherTests(BuildFacts.parse(BuildFiles.textOf(answer)));
      return new Project(root, List.copyOf(modules), Project.Part.PROGRAMS);
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + directory, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("the build was interrupted", e);
    } catch (ExecutionException e) {
      throw new SetupException(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()), e);
    }
  }

  private @Nullable TestModule takePaused() {
    String text = BuildFiles.textOf(answer);
    // A section is whole once its empty line is there.
    BuildFacts facts = BuildFacts.parse(text.substring(0, text.lastIndexOf("\n\n") + 1));
    for (BuildFacts execution : facts.testSections()) {
      if (execution.has("ticket") && handled.add(execution.text("ticket"))) {
        ticket = execution.path("ticket");
        return Frameworks.complete(
            new SurefireExecution(execution, request.log()).toOwnModule(request.root()), request);
      }
    }
    return null;
  }

  /** Waits for Maven to stop the services that are up, and ends it if that takes too long. */
  @Override
  public void close() {
    try {
      lock.close();
      if (!ended) {
        request.log().info("Waiting for Maven to stop what it has started");
        build.get(STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (ExecutionException e) {
      if (!BuildFacts.parse(BuildFiles.textOf(answer)).has("abandoned")) {
        request.log().warn(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
      }
    } catch (IOException | TimeoutException | InterruptedException e) {
      build.cancel(true);
      request.log().warn("Maven did not finish post-integration-test: its services may still run");
    } finally {
      FileTrees.delete(directory);
    }
  }
}
