package dev.isorun.internal.runner.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.worker.Message;
import dev.isorun.internal.worker.Protocol;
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
import java.util.TreeMap;

/**
 * Remembers the discovery of stable classes. An entry holds while the class files that it was read
 * from have the same bytes, since a build rewrites them all when one source changes.
 */
final class DiscoveryCache {
  private static final int KEPT_FILES = 200;

  private final Path file;
  private final List<Path> directories = new ArrayList<>();
  private final Map<String, List<Message>> classes = new LinkedHashMap<>();
  private final Map<String, String> classDigests = new HashMap<>();

  /** Classes on a module path are not where the digests look for them. */
  private final boolean modular;

  private boolean changed;

  DiscoveryCache(StateDirectory state, Jvm jvm, Message job) {
    Digest key = new Digest().add(job.toString()).addStamp(Cache.ownJar().toPath());
    key.addStamp(jvm.jdk().java()).addAll(jvm.args());
    key.add(jvm.environment().javaOptions().toString());
    key.add(new TreeMap<>(jvm.systemProperties()).toString());
    key.add(new TreeMap<>(jvm.junitParameters()).toString());
    for (Path entry : jvm.classPath()) {
      if (Files.isDirectory(entry)) {
        directories.add(entry);
        key.add(entry.toString()).add(bytes(entry.resolve("junit-platform.properties")));
        key.addAll(servicesIn(entry));
      } else {
        key.addStamp(entry);
      }
    }
    this.modular = jvm.usesModulePath();
    this.file = state.path().resolve("discovery").resolve(key.hex());
    load();
  }

  private static List<String> servicesIn(Path directory) {
    String[] names = directory.resolve("META-INF/services").toFile().list();
    return names == null ? List.of() : Arrays.stream(names).sorted().toList();
  }

  private void load() {
    List<Message> pending = new ArrayList<>();
    try {
      for (String line : Files.readAllLines(file)) {
        Message event = Message.decode(line);
        pending.add(event);
        if (event.type().equals(Protocol.SCANNED)) {
          classes.put(event.get("class"), List.copyOf(pending));
          pending.clear();
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      classes.clear();
    }
  }

  Optional<List<Message>> find(String className) {
    return Optional.ofNullable(classes.get(className))
        .filter(events -> digest(last(events)).equals(last(events).find("digest")));
  }

  void remember(List<Message> events) {
    Message scanned = last(events);
    if (scanned.flag("stable") && !modular) {
      scanned.with("digest", digest(scanned));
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

  private String digest(Message scanned) {
    Digest digest = new Digest();
    for (String name : scanned.all("dependsOn")) {
      digest.add(classDigests.computeIfAbsent(name, this::digestOfClass));
    }
    return digest.hex();
  }

  private String digestOfClass(String name) {
    Digest digest = new Digest();
    for (Path directory : directories) {
      digest.add(bytes(directory.resolve(name.replace('.', '/') + ".class")));
    }
    return digest.hex();
  }

  private static byte[] bytes(Path file) {
    try {
      return file.toFile().isFile() ? Files.readAllBytes(file) : new byte[0];
    } catch (IOException e) {
      return Digest.unique().getBytes(UTF_8);
    }
  }

  private static Message last(List<Message> events) {
    return events.get(events.size() - 1);
  }
}
