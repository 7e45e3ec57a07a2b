package dev.isorun.internal.runner.discovery;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.ClassShape;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.FileStamps;
import dev.isorun.internal.runner.support.JvmFiles;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Remembers the discovery of classes whose tests follow from class files alone. It holds while the
 * JDK's release, the JVM's options and the content of every file on its class path stay the same,
 * including the entries that the manifests of its jars add. Of a class file in a directory only the
 * {@link ClassShape} counts. So it outlives an edit to a method, and a move to another machine.
 */
final class DiscoveryCache {
  private static final int KEPT_FILES = 200;

  /** The first line of the file: the entries that manifests name, and what each entry holds. */
  private static final String HEADER = "classPath";

  private final Path file;
  private final Path stateDirectory;
  private final List<Path> entries;
  private final Map<String, List<Message>> classes = new LinkedHashMap<>();

  /** Each entry's content by its stamp, so that only an entry which was touched is read. */
  private final Map<String, String> contents = new HashMap<>();

  private final Message header;
  private boolean changed;

  DiscoveryCache(StateDirectory state, Jvm jvm, Message job) {
    Digest key = new Digest().add(job.toString()).add(jvm.jdk().home() + " " + jvm.jdk().version());
    key.addAll(jvm.args()).add(jvm.classPath().toString());
    key.add(new TreeMap<>(jvm.environment().javaOptions()).toString());
    key.add(new TreeMap<>(jvm.environment().variables()).toString())
        .add("" + jvm.environment().clear());
    key.add(new TreeMap<>(jvm.systemProperties()).toString());
    key.add(new TreeMap<>(jvm.junitParameters()).toString());
    this.file = state.internal("discovery").resolve(key.hex());
    this.stateDirectory = state.path().toAbsolutePath().normalize();
    this.entries = new ArrayList<>(JvmFiles.of(jvm));
    entries.add(Cache.ownJar().toPath());
    Message known = load();
    // Stamped before discovery, so that a change during it is noticed the next time.
    this.header = known != null ? known : header(FileStamps.linkedFrom(entries));
  }

  private Message header(List<Path> linked) {
    Message line = new Message(HEADER).withAll("linked", linked);
    Digest all = new Digest();
    for (Path entry : Stream.concat(entries.stream(), linked.stream()).toList()) {
      Set<Path> files = new TreeSet<>();
      long stamp = FileStamps.of(entry, stateDirectory::equals, (path, at) -> files.add(path));
      String content = contents.computeIfAbsent("" + stamp, unknown -> contentOf(files));
      line.withPair("content", stamp, content);
      all.add(content);
    }
    return line.with("all", all.hex());
  }

  private static String contentOf(Set<Path> files) {
    Digest digest = new Digest();
    for (Path file : files) {
      digest.add(
          file
              + " "
              + (file.toString().endsWith(".class") ? seenOf(file) : Digest.ofContent(file)));
    }
    return digest.hex();
  }

  /** Discovery runs the code of a class only if that extends JUnit, as an orderer does. */
  private static String seenOf(Path classFile) {
    try {
      ClassReader reader = new ClassReader(Files.readAllBytes(classFile));
      if (Stream.concat(Stream.ofNullable(reader.getSuperName()), Stream.of(reader.getInterfaces()))
          .noneMatch(name -> name.startsWith("org/junit/"))) {
        return Long.toString(ClassShape.hash(reader, 0));
      }
    } catch (IOException | RuntimeException e) {
      // It cannot be taken apart, and so counts whole.
    }
    return Digest.ofContent(classFile);
  }

  /** Returns the header of the file if that still holds. */
  private @Nullable Message load() {
    try {
      List<Message> events = Files.readAllLines(file).stream().map(Message::decode).toList();
      if (events.isEmpty()) {
        return null;
      }
      contents.putAll(events.get(0).pairs("content"));
      Message now = header(events.get(0).all("linked").stream().map(Path::of).toList());
      if (!now.get("all").equals(events.get(0).find("all"))) {
        return null;
      }
      changed = !now.all("content").equals(events.get(0).all("content"));
      List<Message> pending = new ArrayList<>();
      for (Message event : events.subList(1, events.size())) {
        pending.add(event);
        if (event.type().equals(Protocol.SCANNED)) {
          classes.put(event.get("class"), List.copyOf(pending));
          pending.clear();
        }
      }
      return now;
    } catch (IOException | IllegalArgumentException e) {
      classes.clear();
      return null;
    }
  }

  Optional<List<Message>> find(String className) {
    return Optional.ofNullable(classes.get(className));
  }

  void remember(List<Message> events) {
    Message scanned = events.get(events.size() - 1);
    if (scanned.flag("stable")) {
      classes.put(scanned.get("class"), events);
      changed = true;
    }
  }

  void save() {
    if (!changed) {
      return;
    }
    try {
      AtomicFile.write(
          file,
          out -> {
            out.write(header.encode());
            for (Message event : classes.values().stream().flatMap(List::stream).toList()) {
              out.write(event.encode());
            }
          });
      Arrays.stream(requireNonNullElse(file.toFile().getParentFile().listFiles(), new File[0]))
          .map(cached -> Map.entry(cached.lastModified(), cached))
          .sorted(Map.Entry.<Long, File>comparingByKey().reversed())
          .skip(KEPT_FILES)
          .forEach(old -> old.getValue().delete());
    } catch (IOException e) {
      // The next run discovers again.
    }
  }
}
