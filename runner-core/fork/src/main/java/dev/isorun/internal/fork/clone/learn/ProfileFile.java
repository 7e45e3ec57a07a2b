package dev.isorun.internal.fork.clone.learn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.isorun.internal.fork.clone.plan.LearnedCode;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.worker.protocol.LearnedNames;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** A {@link Profile}, the file that keeps it between runs, and the samples that it awaits. */
final class ProfileFile {
  /** A fork that crashes, or runs its tests in a set order, never reports. */
  private static final int MOST_AWAITED = 32;

  private static final AtomicInteger SAMPLES = new AtomicInteger();

  final Profile profile;
  private final Path file;
  private final String libraries;
  private final List<Path> classPath;
  private final List<Path> awaited = new ArrayList<>();
  private boolean sampled;

  /** {@code name} tells it from the other profiles of this JVM. */
  ProfileFile(Path directory, Jvm jvm, String name, Economy economy) {
    List<String> names = jvm.classPath().stream().map(entry -> "" + entry.getFileName()).toList();
    // By names alone, so that a profile serves another checkout too.
    String module = "" + jvm.environment().directory().getFileName();
    this.file =
        directory.resolve("%x-%d-%s".formatted(module.hashCode(), jvm.jdk().feature(), name));
    this.classPath = jvm.classPath();
    this.libraries = Integer.toHexString(names.hashCode());
    this.profile = Profile.read(file, libraries, economy);
  }

  /**
   * Adds to a fork's setup that it is to report the code that it has used.
   *
   * @param scratch a directory in which what a fork does is not recorded
   */
  void askForSample(Message setup, Path scratch, boolean withMethods) {
    Path sample = scratch.resolve("used-" + SAMPLES.incrementAndGet());
    awaited.add(sample);
    if (awaited.size() > MOST_AWAITED) {
      awaited.remove(0);
    }
    setup.with("usedCode", sample).with("usedMethods", withMethods);
  }

  /**
   * The same, without the project's own classes if it is for jars only. A template that so much as
   * looked for one of their files would be out of date after an edit to it.
   *
   * @param mostCopies how many of those with call sites it gets to read
   */
  LearnedCode narrow(LearnedCode code, int mostCopies) {
    if (!code.jarsOnly()) {
      return code;
    }
    List<Path> directories = classPath.stream().filter(Files::isDirectory).toList();
    Set<String> own = new HashSet<>();
    List<byte[]> copies = new ArrayList<>();
    for (String name : code.classes()) {
      for (Path root : directories) {
        File found =
            new File(root.toFile(), LearnedNames.classOf(name).replace('.', '/') + ".class");
        if (found.exists() && own.add(name) && copies.size() < mostCopies) {
          addCopy(copies, found.toPath());
        }
      }
    }
    return code.without(own, copies);
  }

  private static void addCopy(List<byte[]> copies, Path file) {
    try {
      byte[] bytes = Files.readAllBytes(file);
      if (new String(bytes, ISO_8859_1).contains("BootstrapMethods")) {
        copies.add(bytes);
      }
    } catch (IOException e) {
      // The build is replacing it, and it is only a hint.
    }
  }

  /** Returns whether there was a new one. */
  boolean readSamples() {
    boolean any = false;
    for (Path sample : awaited.stream().filter(Files::exists).toList()) {
      awaited.remove(sample);
      try {
        profile.add(Message.decode(Files.readString(sample, ISO_8859_1).strip()));
        Files.delete(sample);
        any = true;
      } catch (IOException | IllegalArgumentException e) {
        // There will be others.
      }
    }
    sampled |= any;
    return any;
  }

  /** Keeps what this run has learned for the next. */
  void save() {
    readSamples();
    try {
      if (sampled || profile.isRefused()) {
        profile.write(file, libraries);
      }
    } catch (IOException e) {
      // The next run then learns it again.
    }
  }
}
