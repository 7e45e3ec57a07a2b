package dev.isorun.internal.cli;

import dev.isorun.internal.fork.jvm.Jdk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Options for the JVMs of the runner, Maven and Gradle. None lives long enough to repay the
 * optimizing compiler, and the first two start often enough to repay a class-data archive.
 */
final class QuickStart {
  /** A JVM that cannot use its archive starts without it, and says nothing. */
  private static final List<String> BRIEF =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xlog:all=off");

  private QuickStart() {}

  static List<String> runner() {
    return withArchive("runner-archive", QuickStart::trainRunner);
  }

  /** MAVEN_OPTS for a command in this directory. Only a Maven project waits for the archive. */
  static String maven(Path directory) {
    return mavenOptions(
        Files.exists(directory.resolve("pom.xml"))
            ? withArchive("maven-archive", QuickStart::trainMaven)
            : BRIEF);
  }

  /** GRADLE_OPTS, which is for the client. Each fixture has the options of its daemon. */
  static String gradle() {
    return String.join(" ", BRIEF);
  }

  private static List<String> withArchive(String name, BiConsumer<Path, List<String>> training) {
    Path made =
        Prepared.directory(
            name,
            directory -> training.accept(directory, options("ArchiveClassesAtExit", directory)));
    return options("SharedArchiveFile", made);
  }

  private static List<String> options(String flag, Path directory) {
    String archive = "-XX:" + flag + "=" + directory.resolve("classes.jsa");
    return Stream.concat(BRIEF.stream(), Stream.of(archive)).toList();
  }

  /** Maven's script splits the variable at spaces, whatever the quotes. */
  private static String mavenOptions(List<String> options) {
    return Stream.concat(
            options.stream().filter(option -> !option.contains(" ")),
            Stream.ofNullable(System.getenv("MAVEN_OPTS")))
        .collect(Collectors.joining(" "));
  }

  private static void trainRunner(Path directory, List<String> options) {
    List<String> command = new ArrayList<>(List.of(Jdk.current().java().toString()));
    command.addAll(options);
    command.addAll(List.of("-jar", Isorun.JAR.toString(), "run", "--start", "clone"));
    command.addAll(List.of("--class-path", Fixtures.classPath("hello")));
    Isorun.in(directory)
        .env("ISORUN_CACHE_DIR", directory.resolve("cache").toString())
        .startCommand(command)
        .await()
        .exitedWith(0);
  }

  private static void trainMaven(Path directory, List<String> options) {
    Isorun.in(Fixtures.copy("hello", directory))
        .env("MAVEN_OPTS", mavenOptions(options))
        .startCommand(List.of("mvn", "-B", "test", "-Dtest=LoaderTest"))
        .await()
        .exitedWith(0);
  }
}
