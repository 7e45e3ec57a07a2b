package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.FileTrees;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The projects in fixtures/: compiled here without Maven, which is quicker, or copied whole. */
final class Fixtures {

  private Fixtures() {}

  /** The fixture's classes and Jupiter, as a user would pass them: with no launcher. */
  static String classPath(String name) {
    return classes(name) + File.pathSeparator + jupiter();
  }

  static Path classes(String name) {
    return classes(name, jupiter());
  }

  /** The compiled sources of a fixture. All who ask for one must give the same libraries. */
  static Path classes(String name, String libraries, String... options) {
    Path sources = Isorun.ROOT.resolve("fixtures").resolve(name).resolve("src");
    return Prepared.directory(name, output -> compile(sources, output, libraries, options));
  }

  /** Like {@link #classPath}, for a fixture that uses the test API. */
  static String classPathWithApi(String name) {
    String libraries = jupiter() + File.pathSeparator + jars("isorun-api");
    return classes(name, libraries) + File.pathSeparator + libraries;
  }

  static String jupiter() {
    return jars("junit-jupiter-|junit-platform-(commons|engine)|opentest4j|apiguardian");
  }

  /** Those of this test's own jars whose names begin with a match. */
  static String jars(String regex) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> new File(entry).getName().matches("(" + regex + ").*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The jars that isorun.jar carries in these sets, as a class path. */
  static String bundled(String... sets) {
    return Stream.of(sets)
        .flatMap(
            set -> files(Isorun.ROOT.resolve("cli/target/classes/isorun/bundled/" + set)).stream())
        .map(Path::toString)
        .sorted()
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Compiles all sources beneath a directory. */
  static Path compile(Path sources, Path output, String classPath, String... options) {
    FileTrees.delete(output);
    List<String> args = new ArrayList<>(List.of("-nowarn", "-proc:none", "-encoding", "UTF-8"));
    args.addAll(List.of(options));
    args.addAll(List.of("-d", output.toString(), "-cp", classPath));
    files(sources).stream().map(Path::toString).filter(f -> f.endsWith(".java")).forEach(args::add);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int code =
        ToolProvider.getSystemJavaCompiler().run(null, errors, errors, args.toArray(String[]::new));
    assertThat(code).as(errors.toString(UTF_8)).isZero();
    return output;
  }

  /** Copies a fixture, less what a build of it has left, and returns the copy. */
  static Path copy(String name, Path parent) {
    return copyTree(Isorun.ROOT.resolve("fixtures").resolve(name), parent.resolve(name));
  }

  static Path copyTree(Path from, Path to) {
    try {
      for (Path file : files(from)) {
        String relative = from.relativize(file).toString();
        if (!relative.matches("(.*/)?(target|build|\\.isorun|\\.gradle)/.*")) {
          Files.createDirectories(to.resolve(relative).getParent());
          Files.copy(file, to.resolve(relative), StandardCopyOption.COPY_ATTRIBUTES);
        }
      }
      return to;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Path> files(Path root) {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
