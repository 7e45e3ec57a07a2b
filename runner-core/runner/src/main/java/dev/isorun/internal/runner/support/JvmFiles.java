package dev.isorun.internal.runner.support;

import dev.isorun.internal.fork.jvm.Jvm;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files and directories that a JVM's settings name. */
public final class JvmFiles {
  /** Each matches options, one to a line, and has a list of paths as its first group. */
  private static final List<Pattern> CODE_OPTIONS =
      Stream.of(
              "@(.+)",
              "-(?:javaagent|agentpath):([^=\n]+).*",
              "-Xbootclasspath/a:(.+)",
              "(?:-p|--module-path)[=\n](.+)",
              "--patch-module[=\n][^=\n]+=(.+)")
          .map(option -> Pattern.compile("(?m)^" + option + "$"))
          .toList();

  private JvmFiles() {}

  /** The class path, the module path, agents and argument files. */
  public static List<Path> of(Jvm jvm) {
    String options = String.join("\n", jvm.options());
    Stream<Path> named =
        CODE_OPTIONS.stream()
            .flatMap(option -> option.matcher(options).results())
            .flatMap(found -> Stream.of(found.group(1).split(File.pathSeparator)))
            .filter(name -> !name.isEmpty())
            .map(jvm.environment().directory()::resolve);
    return Stream.concat(jvm.classPath().stream(), named).toList();
  }

  /** The files that are the value of a system property, as a configuration for logging is. */
  public static List<Path> namedByProperties(Jvm jvm) {
    Stream<String> ofOptions =
        jvm.options().stream()
            .filter(option -> option.startsWith("-D"))
            .map(option -> option.replaceFirst("^[^=]*=*", ""));
    File directory = jvm.environment().directory().toFile();
    return Stream.concat(ofOptions, jvm.systemProperties().values().stream())
        .map(value -> new File(value).isAbsolute() ? new File(value) : new File(directory, value))
        .filter(File::isFile)
        .map(File::toPath)
        .toList();
  }
}
