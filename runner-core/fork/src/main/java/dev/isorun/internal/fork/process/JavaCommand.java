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
  private static final int LONGEST = OperatingSystem.CURRENT.longestArgument();

  private JavaCommand() {}

  /** {@code lifeline} is as {@link ForkHost#lifeline} gives it. */
  public static List<String> prepare(
      WorkerRequest request, Startup startup, ForkFiles files, @Nullable Path lifeline)
      throws IOException {
    Jvm jvm = fittingCommandLine(request.jvm(), files.directory());
    writeRequest(
        new WorkerRequest(jvm, request.jobs(), request.maxFailures()),
        new Message(Protocol.SETUP).withAll("searchOrder", startup.searchOrder()),
        files,
        lifeline);
    List<String> command = new ArrayList<>(jvm.wrapper());
    if (!command.isEmpty()) {
      command.addAll(OperatingSystem.CURRENT.afterWrapper(jvm.environment()::get));
    }
    command.add(jvm.jdk().java().toString());
    int firstOption = command.size();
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
    command.stream()
        .skip(firstOption)
        .forEach(word -> NativeText.checkForJava(word, "the argument " + word));
    return command;
  }

  /**
   * The same JVM with options that a command line can hold. Long ones go to files in {@code
   * scratch}. A property that no file can take either, as on JDK 8, is set by the worker as it
   * starts.
   */
  static Jvm fittingCommandLine(Jvm jvm, Path scratch) throws IOException {
    int room = LONGEST;
    List<String> args = new ArrayList<>();
    List<String> forWorker = new ArrayList<>();
    // They stay in order, since a later option wins, and a file cannot name another file.
    List<String> forFile = new ArrayList<>();
    for (String arg : jvm.args()) {
      // With a space and quotes.
      room -= arg.length() + 3;
      boolean fits = room >= 0 || arg.startsWith("@");
      boolean isProperty = arg.startsWith("-D") && arg.contains("=");
      if (isProperty && (!NativeText.isReadByJava(arg) || (!fits && jvm.jdk().feature() == 8))) {
        forWorker.add(arg);
        room += arg.length() + 3;
      } else if (fits || jvm.jdk().feature() == 8) {
        moveToFile(forFile, args, scratch);
        args.add(arg);
      } else {
        forFile.add(
            NativeText.checkForJava(NativeText.check(arg, "an option"), "the argument " + arg));
      }
    }
    moveToFile(forFile, args, scratch);
    return with(jvm, args, forWorker);
  }

  private static void moveToFile(List<String> pending, List<String> args, Path scratch)
      throws IOException {
    if (!pending.isEmpty()) {
      args.add(argumentFile(scratch.resolve("options-" + args.size() + ".args"), pending));
      pending.clear();
    }
  }

  /** Writes the request file. {@code setup} is completed with what every worker needs. */
  public static void writeRequest(
      WorkerRequest request, Message setup, ForkFiles files, @Nullable Path lifeline)
      throws IOException {
    writeRequest(request, setup, files, lifeline, files.request());
  }

  static void writeRequest(
      WorkerRequest request, Message setup, ForkFiles files, @Nullable Path lifeline, Path file)
      throws IOException {
    Jvm jvm = request.jvm();
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put("java.class.path", join(jvm.classPath()));
    properties.putAll(jvm.systemProperties());
    setup
        .with("parent", ProcessHandle.current().pid())
        .with("lifeline", lifeline)
        .with("recorded", files.recording() != null)
        .with("probes", files.recording() == null ? null : files.recording().probes())
        .with("maxFailures", request.maxFailures());
    setup.withPairs("property", properties).withPairs("parameter", jvm.junitParameters());
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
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
    boolean readable = NativeText.isReadByJava(classPath);
    if (readable && classPath.length() <= LONGEST) {
      return List.of("-cp", classPath);
    }
    if (!readable || jdk.feature() == 8) {
      return List.of("-cp", manifestJar(entries, scratch.resolve("class-path.jar")).toString());
    }
    return List.of("-cp", argumentFile(scratch.resolve("class-path.args"), List.of(classPath)));
  }

  /** Writes arguments to a private file, and returns the word that makes {@code java} read it. */
  private static String argumentFile(Path file, List<String> arguments) throws IOException {
    String lines =
        arguments.stream()
            .map(
                argument ->
                    argument
                        .replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r"))
            .collect(Collectors.joining("\"\n\"", "\"", "\"\n"));
    Files.deleteIfExists(file);
    return "@" + PrivateFiles.write(file, lines.getBytes(NativeText.CHARSET));
  }

  /**
   * The same JVM with no secret property on its command line, which every user can read. They go to
   * files in {@code scratch}; JDK 8 cannot read those, so there the worker sets them as it starts.
   */
  public static Jvm hidingSecrets(Jvm jvm, Path scratch) throws IOException {
    List<String> args = new ArrayList<>();
    List<String> forWorker = new ArrayList<>();
    for (String arg : jvm.args()) {
      if (!arg.startsWith("-D") || !SecretNames.inArgument(arg)) {
        args.add(arg);
      } else if (jvm.jdk().feature() > 8 && NativeText.isReadByJava(arg)) {
        args.add(
            argumentFile(
                scratch.resolve("secret-" + args.size() + ".args"),
                List.of(NativeText.check(arg, "a secret property"))));
      } else {
        forWorker.add(arg);
      }
    }
    return with(jvm, args, forWorker);
  }

  /** {@code forWorker} are options of the form {@code -Dname=value}. */
  private static Jvm with(Jvm jvm, List<String> args, List<String> forWorker) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String arg : forWorker) {
      String[] property = arg.substring(2).split("=", 2);
      properties.put(property[0], property[1]);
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
