package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Untouched Maven projects, built by the real Maven. */
class MavenIT {
  private static final List<String> APP =
      List.of(
          "MockTest#mocksFinalClass passed",
          "SettingsTest#argLine passed",
          "SettingsTest#classPath passed",
          "SettingsTest#configurationParameters passed",
          "SettingsTest#environment passed",
          "SettingsTest#properties passed");

  @TempDir Path temp;

  /** A copy with a wrapper that counts its calls, and has lost its executable bit. */
  private Path reactor() throws IOException {
    Path project = Fixtures.copy("maven-reactor", temp.resolve("a space"));
    Files.writeString(project.resolve("mvnw"), "echo >>../calls\nexec mvn \"$@\"\n");
    return project;
  }

  private static int calls(Path project) {
    return Isorun.read(project.resolveSibling("calls")).length();
  }

  private static void replace(Path file, String old, String text) throws IOException {
    assertThat(file).content().contains(old);
    Files.writeString(file, Files.readString(file).replace(old, text));
  }

  @Test
  void runsWhatSurefireWouldAndBuildsOnlyOnChange() throws IOException {
    Path project = reactor();
    Isorun isorun = Isorun.in(project).env("FIXTURE_HIDDEN", "set");
    Isorun.Running other = isorun.start("list");
    Ran ran = isorun.run("run", "--isolation", "class").exitedWith(0);
    other.await().exitedWith(0);
    List<String> expected = new ArrayList<>(APP.stream().map("app::"::concat).toList());
    expected.addAll(
        List.of("core::GreeterCheck#quick passed", "core:slow::GreeterCheck#slow passed"));
    assertThat(ran.verdicts()).containsExactlyInAnyOrderElementsOf(expected);

    assertThat(project.resolve("core/target/fork-1")).isDirectory();
    assertThat(project.resolve("core/target/surefire-reports")).doesNotExist();
    assertThat(calls(project)).as("builds for two runs at once").isEqualTo(1);

    Ran mocked = isorun.run("run", "-t", "MockTest", "--clear-env", "-j", "16").exitedWith(0);
    assertThat(mocked.test("app::MockTest#mocksFinalClass").get("warnings")).isEmpty();
    assertThat(calls(project)).isEqualTo(1);

    Path source = project.resolve("core/src/main/java/example/Greeter.java");
    replace(source, "hello", "howdy");
    isorun.run("run", "-t", "GreeterCheck#quick", "--no-build").exitedWith(0);
    assertThat(calls(project)).isEqualTo(1);
    isorun.run("run", "-t", "GreeterCheck#quick").exitedWith(1);
    assertThat(calls(project)).isEqualTo(2);

    replace(source, "\"howdy\"", "howdy");
    isorun.env("FIXTURE_FLAVOUR", "read by the POM");
    isorun.run("run", "-t", "SettingsTest#properties", "--no-build").exitedWith(0);
    assertThat(calls(project)).isEqualTo(3);
    assertThat(isorun.run("run").exitedWith(3).err())
        .contains("Greeter.java", "cannot find symbol")
        .doesNotContain("Help 1");
  }

  @Test
  void aSubmoduleRunsAloneWithAnAgentAndTheUsersOwnExtension() throws IOException {
    Path project = reactor();
    Path app = project.resolve("app");
    replace(app.resolve("pom.xml"), "-Dlate=resolved", "-javaagent:\"" + agent() + "\"");
    Files.writeString(
        Files.createDirectory(project.resolve(".mvn")).resolve("maven.config"),
        "-Dmaven.ext.class.path=own.jar\n");
    Files.copy(agent(), project.resolve("own.jar"));
    Ran ran = Isorun.in(app).run("run", "--isolation", "none", "-v").exitedWith(0);
    assertThat(ran.verdicts()).isEqualTo(APP);
    assertThat(ran.out() + ran.err())
        .contains("-Dmaven.ext.class.path=own.jar" + File.pathSeparator);
    assertThat(project.resolve("skipped/target")).doesNotExist();

    assertThat(Isorun.in(project.resolve("skipped")).run("run").exitedWith(4).err())
        .contains("Surefire's skipTests is true");
  }

  /** Sets the property that the fixture's {@code argLine} would have set. */
  private Path agent() throws IOException {
    Path directory = Files.createDirectories(temp.resolve("dir with space"));
    Path jar = directory.resolve("a.jar");
    if (!Files.exists(jar)) {
      Files.writeString(
          directory.resolve("Agent.java"),
          "public class Agent { public static void premain(String options) {"
              + " System.setProperty(\"late\", \"resolved\"); } }");
      Path classes = Fixtures.compile(directory, temp.resolve("agent"), ".");
      Manifest manifest = new Manifest();
      manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
      manifest.getMainAttributes().putValue("Premain-Class", "Agent");
      try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
        out.putNextEntry(new JarEntry("Agent.class"));
        Files.copy(classes.resolve("Agent.class"), out);
      }
    }
    return jar;
  }

  @Test
  void javaModulesRunAsModules() {
    assertThat(Isorun.in(Fixtures.copy("maven-modules", temp)).run("run").exitedWith(0).verdicts())
        .containsExactly(
            "blackbox::ServiceTest#findsService passed",
            "patched::ProviderTest#findsService passed");
  }

  @Test
  void anInterruptEndsTheBuild() throws IOException {
    Path project = reactor();
    Files.writeString(
        project.resolve("mvnw"), "sleep 600 &\necho $! >pid.tmp\nmv pid.tmp pid\nwait\n");
    Isorun.Running running = Isorun.in(project).start("run");
    Isorun.awaitThat("the build", () -> Files.exists(project.resolve("pid")));
    long pid = Long.parseLong(Isorun.read(project.resolve("pid")).strip());
    running.process().destroy();
    running.await().exitedWith(130);
    Isorun.awaitThat("the end of the build", () -> !Isorun.isAlive(pid));
  }
}
