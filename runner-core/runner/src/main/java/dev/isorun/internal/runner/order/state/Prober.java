package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.state.Agent;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Starts forks with a state probe, and reads their answers. */
public final class Prober {
  private final Probes probes;
  private final Path directory;
  private final Path agent;

  /**
   * How a JVM is prepared, so that the state has a value before the culprits run.
   *
   * @param rehearsed whether the subject runs once before them
   * @param initialized the classes that are initialized before them
   */
  record Baseline(boolean rehearsed, List<String> initialized) {
    static final Baseline NONE = new Baseline(false, List.of());
    static final Baseline REHEARSED = new Baseline(true, List.of());
  }

  /** What one fork gave. The messages are those of {@link ProbeProtocol}. */
  record Answer(Trial trial, List<Message> messages) {
    Stream<Message> all(String type) {
      return messages.stream().filter(message -> message.type().equals(type));
    }

    Stream<Message> at(String moment, String type) {
      return all(type).filter(message -> moment.equals(message.find("moment")));
    }

    List<String> names(String type) {
      return all(type).flatMap(message -> message.all("name").stream()).toList();
    }

    List<String> classesAt(String moment) {
      return at(moment, ProbeProtocol.CLASSES).flatMap(line -> line.all("name").stream()).toList();
    }

    List<Change> changes() {
      return all(ProbeProtocol.CHANGE).map(Change::of).toList();
    }
  }

  /** {@code directory} is for its own files. */
  public Prober(Probes probes, Path directory) {
    this.probes = probes;
    this.directory = directory;
    this.agent = directory.resolve("agent.jar");
    // The class is the worker's, and so already on the class path.
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
    manifest.getMainAttributes().putValue("Launcher-Agent-Class", Agent.class.getName());
    try {
      new JarOutputStream(Files.newOutputStream(agent), manifest).close();
    } catch (IOException e) {
      throw IoErrors.cannot("write " + agent, e);
    }
  }

  static Message job() {
    return new Message(Protocol.ORDERED);
  }

  Probes probes() {
    return probes;
  }

  /** The system properties after the subject has run alone. */
  public Map<String, String> properties() {
    return run(List.of(), Baseline.NONE, job().with(ProbeProtocol.LIST_PROPERTIES, true))
        .all(ProbeProtocol.PROPERTIES)
        .findFirst()
        .map(line -> line.pairs("property"))
        .orElse(Map.of());
  }

  Answer run(List<Target> suspects, Baseline baseline, Message job) {
    return run(List.of(), suspects, baseline, job);
  }

  /** The probe starts after {@code earlier}, so it does not see what they change. */
  Answer run(List<Target> earlier, List<Target> suspects, Baseline baseline, Message job) {
    List<Target> before = new ArrayList<>(baseline.rehearsed() ? probes.subject() : List.of());
    before.addAll(earlier);
    job.with(ProbeProtocol.SUSPECTS, before.size());
    before.addAll(suspects);
    Path answers = newDirectory().resolve("answers");
    job.with(ProbeProtocol.SUBJECT, before.size())
        .with(ProbeProtocol.ANSWERS, answers)
        .with(ProbeProtocol.AGENT, agent)
        .with(ProbeProtocol.IGNORED, probes.stateDirectory())
        .withAll(ProbeProtocol.INITIALIZE, baseline.initialized());
    boolean needsFlag = !Agent.loadsWhileRunning(probes.jvm().jdk().feature());
    Trial trial = probes.probe(before, needsFlag ? List.of("-javaagent:" + agent) : List.of(), job);
    return new Answer(trial, read(answers));
  }

  /** The complete lines of a worker's file. Empty if it wrote none. */
  public static List<Message> read(Path file) {
    try {
      String text = Files.readString(file);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Message::decode).toList();
    } catch (IOException e) {
      return List.of();
    }
  }

  Path newDirectory() {
    try {
      return Files.createTempDirectory(directory, "probe");
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + directory, e);
    }
  }
}
