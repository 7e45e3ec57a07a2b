package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.Message;
import dev.isorun.internal.worker.Protocol;
import dev.isorun.internal.worker.state.Agent;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** Starts forks with a state probe, and reads their answers. Thread-safe. */
public final class Prober {
  private final Probes probes;
  private final Path directory;
  private final String agent;

  /**
   * What one fork gave. A snapshot that was not asked for is empty.
   *
   * @param restored whether all that was to be restored has been
   */
  record Answer(
      Result result,
      Snapshot start,
      Snapshot before,
      Snapshot end,
      boolean restored,
      @Nullable String problem) {}

  /** {@code directory} is for its own files. */
  public Prober(Probes probes, Path directory) {
    this.probes = probes;
    this.directory = directory;
    Path jar = directory.resolve("agent.jar");
    this.agent = "-javaagent:" + jar;
    // The class is the worker's, and so already on the class path.
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
    try {
      new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    } catch (IOException e) {
      throw IoErrors.cannot("write " + jar, e);
    }
  }

  static Message job() {
    return new Message(Protocol.ORDERED);
  }

  /** All that the subject leaves when it runs alone. */
  public Snapshot alone() {
    return run(List.of(), job().with(ProbeProtocol.SNAPSHOT, ProbeProtocol.END), false).end();
  }

  /** Compiled code takes a static final field for a constant, unless it is {@code interpreted}. */
  Answer run(List<Target> before, Message job, boolean interpreted) {
    try {
      Path own = Files.createTempDirectory(directory, "probe");
      job.with(ProbeProtocol.DIRECTORY, own);
      Result result =
          probes.probe(before, interpreted ? List.of(agent, "-Xint") : List.of(agent), job);
      Path problem = own.resolve(ProbeProtocol.PROBLEM);
      return new Answer(
          result,
          Snapshot.read(own.resolve(ProbeProtocol.START)),
          Snapshot.read(own.resolve(ProbeProtocol.BEFORE)),
          Snapshot.read(own.resolve(ProbeProtocol.END)),
          Files.exists(own.resolve(ProbeProtocol.RESTORED)),
          Files.exists(problem) ? Files.readString(problem) : null);
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + directory, e);
    }
  }
}
