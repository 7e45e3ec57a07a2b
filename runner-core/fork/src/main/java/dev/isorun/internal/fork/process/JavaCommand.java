package dev.isorun.internal.fork.process;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.PrivateFiles;
import dev.isorun.internal.fork.base.SecretNames;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.worker.WorkerMain;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a fork's request, and makes the command line that has the worker carry it out. */
public final class JavaCommand {
  /** Linux refuses an argument over 128 KiB, and Windows a whole line over 32 KiB. */
  private static final int LONGEST_CLASS_PATH = OperatingSystem.CURRENT.longestArgument();

  private JavaCommand() {}

  /** {@code lifeline} is as {@link ForkHost#lifeline} gives it. */
  public static List<String> prepare(
      WorkerRequest request, Startup startup, ForkFiles files, @Nullable Path lifeline)
      throws IOException {
    Jvm jvm = request.jvm();
    writeRequest(
        request,
        new Message(Protocol.SETUP).withAll("searchOrder", startup.searchOrder()),
        files,
        lifeline);
    List<String> command = new ArrayList<>(jvm.wrapper());
    command.add(jvm.jdk().java().toString());
    command.add("-XX:ErrorFile=" + files.crashLog().toString().replace("%", "%%"));
    if (jvm.jdk().feature() > 8) {
      command.add("-XX:-CreateCoredumpOnCrash");
    }
    String ownTemporary = jvm.systemProperties().get("java.io.tmpdir");
    if (jvm.environment().javaOptions().values().stream()
        .noneMatch(options -> options.contains("-Djava.io.tmpdir="))) {
      command.add("-Djava.io.tmpdir=" + requireNonNullElse(ownTemporary, files.temporary()));
    }
    command.addAll(startup.flags());
    command.addAll(jvm.args());
    command.addAll(classPathArgs(jvm.jdk(), startup.classPath(), files.directory()));
    command.add(WorkerMain.class.getName());
    command.add(files.directory().toString());
    return command;
  }

  /** Writes the request file. {@code setup} is completed with what every worker needs. */
  public static void writeRequest(
      WorkerRequest request, Message setup, ForkFiles files, @Nullable Path lifeline)
      throws IOException {
    Jvm jvm = request.jvm();
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put("java.class.path", join(jvm.classPath()));
    properties.putAll(jvm.systemProperties());
    setup
        .with("parent", ProcessHandle.current().pid())
        .with("lifeline", lifeline)
        .with("recorded", files.recording() != null)
        .with("maxFailures", request.maxFailures());
    setup.withPairs("property", properties).withPairs("parameter", jvm.junitParameters());
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(files.request()))) {
      out.write(setup.encode());
      for (Message job : request.jobs()) {
        out.write(job.encode());
      }
    }
  }

  /** The arguments that set a class path of any length; a long one goes to a file in scratch. */
  public static List<String> classPathArgs(Jdk jdk, List<Path> entries, Path scratch)
      throws IOException {
    String classPath = NativeText.check(join(entries), "the class path");
    if (classPath.length() <= LONGEST_CLASS_PATH) {
      return List.of("-cp", classPath);
    }
    if (jdk.feature() == 8) {
      return List.of("-cp", manifestJar(entries, scratch.resolve("class-path.jar")).toString());
    }
    return List.of("-cp", argumentFile(scratch.resolve("class-path.args"), classPath));
  }

  /**
   * Writes one argument to a private file, and returns the word that makes {@code java} read it.
   */
  private static String argumentFile(Path file, String argument) throws IOException {
    String quoted =
        argument
            .replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("\n", "\\n")
            .replace("\r", "\\r");
    Files.deleteIfExists(file);
    return "@" + PrivateFiles.write(file, ("\"" + quoted + "\"\n").getBytes(NativeText.CHARSET));
  }

  /**
   * The same JVM with no secret property on its command line, which every user can read. They go to
   * files in {@code scratch}; JDK 8 cannot read those, so there the worker sets them as it starts.
   */
  public static Jvm hidingSecrets(Jvm jvm, Path scratch) throws IOException {
    List<String> args = new ArrayList<>();
    Map<String, String> properties = new LinkedHashMap<>();
    for (String arg : jvm.args()) {
      if (!arg.startsWith("-D") || !SecretNames.inArgument(arg)) {
        args.add(arg);
      } else if (jvm.jdk().feature() > 8) {
        args.add(
            argumentFile(
                scratch.resolve("secret-" + args.size() + ".args"),
                NativeText.check(arg, "a secret property")));
      } else {
        String[] property = arg.substring(2).split("=", 2);
        properties.put(property[0], property[1]);
      }
    }
    properties.putAll(jvm.systemProperties());
    return new Jvm(
        jvm.jdk(),
        jvm.wrapper(),
        args,
        jvm.classPath(),
        properties,
        jvm.junitParameters(),
        jvm.environment());
  }

  private static Path manifestJar(List<Path> entries, Path jar) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(
            Attributes.Name.CLASS_PATH,
            entries.stream()
                .map(entry -> entry.toUri().toASCIIString())
                .collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }

  private static String join(List<Path> entries) {
    return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }
}
