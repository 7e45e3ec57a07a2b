package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.faststart.ArchiveFolder;
import dev.isorun.internal.runner.support.Cache;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Fast start makes forks quicker and changes nothing else, whatever state its cache is in. */
class FastStartIT {
  private static final String FROM_ARCHIVE =
      "org.junit.jupiter.api.Test source: shared objects file";

  @TempDir Path directory;
  private Path classes;
  private Path library;
  private Path api;
  private String classPath;

  /** This JDK, and one that links classes ahead of time if it is installed beside this one. */
  static Stream<Path> jdks() throws IOException {
    Path own = Jdk.current().home();
    try (Stream<Path> siblings = Files.list(own.getParent())) {
      Optional<Path> linking =
          siblings
              .filter(
                  home ->
                      Files.exists(home.resolve("release"))
                          && Files.exists(home.resolve("bin/java")))
              .filter(home -> Jdk.at(home).feature() >= 25)
              .findFirst();
      return Stream.concat(Stream.of(own), linking.stream()).distinct();
    }
  }

  @BeforeEach
  void layOut() throws IOException {
    classes = Fixtures.copyTree(Fixtures.classes("fast-start"), directory.resolve("classes"));
    Files.createDirectories(classes.resolve("org"));
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF")).resolve("MANIFEST.MF"), "");
    Path compiled =
        Fixtures.compile(
            Isorun.ROOT.resolve("fixtures/fast-start/library"), directory.resolve("library"), "");
    library = directory.resolve("library.jar");
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(library))) {
      jar.putNextEntry(new JarEntry("com/example/Shadowed.class"));
      Files.copy(compiled.resolve("com/example/Shadowed.class"), jar);
    }
    api = Files.copy(Path.of(Fixtures.jars("junit-jupiter-api")), directory.resolve("api.jar"));
    classPath =
        String.join(
            File.pathSeparator,
            classes.toString(),
            library.toString(),
            api.toString(),
            Fixtures.jupiter());
  }

  /** What the test printed. */
  private String run(String... args) {
    List<String> all = new ArrayList<>(List.of("run", "--class-path", classPath, "-e", "MODE=a"));
    all.add("--jvm-arg=-Xlog:class+load:file=loaded.txt::filecount=0");
    all.addAll(List.of(args));
    Ran ran =
        Isorun.in(directory)
            .env("ISORUN_CACHE_DIR", directory.resolve("cache").toString())
            .run(all.toArray(String[]::new));
    JsonNode test = ran.exitedWith(0).test("ViewTest#prints");
    return test.get("stdout").asText() + test.get("stderr").asText();
  }

  private boolean usedAnArchive() {
    return Isorun.read(directory.resolve("loaded.txt")).contains(FROM_ARCHIVE);
  }

  private List<ArchiveFolder> folders() {
    return ArchiveFolder.allIn(new Cache(directory.resolve("cache")));
  }

  private Path madeArchive() {
    assertThat(folders().get(0).failure()).isEmpty();
    return folders().get(0).archive().orElseThrow();
  }

  @ParameterizedTest
  @MethodSource("jdks")
  void aTestCannotTellWhetherItHasAnArchive(Path jdk) {
    String[] options = {
      "--java",
      jdk.toString(),
      "--jvm-arg=-XX:+UseSerialGC",
      "--jvm-arg=--add-opens=java.base/java.io=ALL-UNNAMED"
    };
    String plain =
        run(Stream.concat(Stream.of(options), Stream.of("--no-fast-start")).toArray(String[]::new));
    assertThat(plain).startsWith("a tests\n").contains("MarkSweepCompact");
    assertThat(folders()).isEmpty();

    assertThat(run(options)).isEqualTo(plain);
    madeArchive();

    assertThat(run(options)).isEqualTo(plain);
    assertThat(usedAnArchive()).isTrue();
  }

  @Test
  void anEditedTestKeepsTheArchiveAndADamagedArchiveOrChangedJarDoesNot() throws IOException {
    String expected = run();
    Path folder = madeArchive().getParent();

    Path sources = Fixtures.copy("fast-start", directory).resolve("src");
    Path test = sources.resolve("test/java/com/example/ViewTest.java");
    Files.writeString(
        test, Files.readString(test).replace("void prints", "void added() {} @Test void prints"));
    Path edited = Fixtures.compile(sources, directory.resolve("edited"), Fixtures.jupiter());
    Files.copy(
        edited.resolve("com/example/ViewTest.class"),
        classes.resolve("com/example/ViewTest.class"),
        StandardCopyOption.REPLACE_EXISTING);
    assertThat(run()).isEqualTo(expected);
    assertThat(Ran.verdicts(Ran.json(directory.resolve(".isorun/results.json"))))
        .contains("ViewTest#added passed");
    assertThat(usedAnArchive()).isTrue();

    Path archive = madeArchive();
    assertThat(archive).hasParent(folder);
    byte[] bytes = Files.readAllBytes(archive);
    Files.delete(archive);
    Files.write(archive, Arrays.copyOf(bytes, bytes.length / 2));
    assertThat(run()).isEqualTo(expected);
    assertThat(usedAnArchive()).isFalse();
    madeArchive();

    Files.setLastModifiedTime(api, FileTime.fromMillis(0));
    assertThat(run()).isEqualTo(expected);
    assertThat(usedAnArchive()).isFalse();
    madeArchive();
    assertThat(folders()).hasSize(2);
  }

  @Test
  void theRunnerGetsAnArchiveTooAndReplacesOneThatItsJvmRefuses() throws IOException {
    Path cache = directory.resolve("cache");
    Isorun isorun =
        Isorun.in(directory)
            .env("ISORUN_CACHE_DIR", cache.toString())
            .env("ISORUN_JAR", Isorun.JAR.toString());
    Stream.concat(Environment.OPTION_VARIABLES.stream(), Stream.of("ISORUN_OPTS"))
        .forEach(name -> isorun.env(name, null));
    // The wrapper is the runner's child, and can see what that has mapped.
    Path spy =
        Files.writeString(
            directory.resolve("spy.sh"), "cat /proc/$PPID/maps >maps.txt\nexec \"$@\"\n");
    String script = Isorun.ROOT.resolve("cli/src/dist/bin/isorun").toString();
    List<String> command =
        List.of(
            "sh",
            script,
            "run",
            "--no-fast-start",
            "--class-path",
            classPath,
            "--wrapper",
            "sh " + spy);
    BooleanSupplier runsWithItsArchive =
        () -> {
          assertThat(isorun.startCommand(command).await().exitedWith(0).err()).isEmpty();
          return Isorun.read(directory.resolve("maps.txt")).contains("-runner/");
        };

    assertThat(runsWithItsArchive.getAsBoolean()).isFalse();
    assertThat(runsWithItsArchive.getAsBoolean()).isTrue();

    Path archive = madeArchive();
    byte[] bytes = Files.readAllBytes(archive);
    Files.delete(archive);
    Files.write(archive, Arrays.copyOf(bytes, bytes.length / 2));
    assertThat(runsWithItsArchive.getAsBoolean()).isFalse();
    assertThat(archive).doesNotExist();
  }

  @Test
  void onlyAForkThatWasBriefLastTimeDelaysTheCompilers() throws IOException {
    Path spy =
        Files.writeString(directory.resolve("spy.sh"), "echo \"$*\" >args.txt\nexec \"$@\"\n");
    Path durations = directory.resolve(".isorun/.metadata/durations");
    Supplier<String> flags =
        () -> {
          run("--wrapper", "sh " + spy);
          return Isorun.read(directory.resolve("args.txt"));
        };

    assertThat(flags.get()).doesNotContain("Tier3", "Tier4");
    Files.writeString(durations, Files.readString(durations).replaceAll(" \\d+", " 4999"));
    assertThat(flags.get()).contains("Tier3", "Tier4");
    Files.writeString(durations, Files.readString(durations).replaceAll(" \\d+", " 5000"));
    assertThat(flags.get()).doesNotContain("Tier3", "Tier4");
  }

  @Test
  void aCacheThatCannotBeWrittenCostsOnlyTime() throws IOException {
    Files.createFile(Files.createDirectories(directory.resolve("cache")).resolve("archives"));

    assertThat(run()).startsWith("a tests\n");
  }

  @Test
  void aJvmThatRefusesTheAddedFlagsRunsWithoutThem() throws IOException {
    Path picky =
        Files.writeString(
            directory.resolve("picky.sh"),
            "case \"$*\" in *DumpLoaded*) touch refused; exit 1;; esac\nexec \"$@\"\n");

    assertThat(run("--wrapper", "sh " + picky)).startsWith("a tests\n");
    assertThat(directory.resolve("refused")).exists();
  }
}
