package dev.isorun.internal.runner.project.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.runner.project.ModulePaths;
import dev.isorun.internal.runner.project.RecordingLog;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.UnsupportedSettingException;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FrameworksTest {
  @TempDir Path root;
  private final RecordingLog log = new RecordingLog();

  private static Path jarOf(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private TestModule complete(List<Path> classPath) {
    return Frameworks.complete(
        TestModule.plain(root, classPath, List.of()),
        log.request(root, true, "-Dmaven.repo.local=repository"));
  }

  /** This project's own Jupiter, under names that say nothing. */
  private List<Path> renamedJupiter() throws Exception {
    List<Path> jars = new ArrayList<>();
    for (String name :
        List.of(
            "org.junit.jupiter.api.Test",
            "org.junit.jupiter.engine.JupiterTestEngine",
            "org.junit.platform.engine.TestEngine",
            "org.junit.platform.commons.JUnitException",
            "org.opentest4j.TestAbortedException")) {
      jars.add(Files.copy(jarOf(Class.forName(name)), root.resolve(jars.size() + ".jar")));
    }
    return jars;
  }

  private Path installLauncher() throws Exception {
    Path own = jarOf(Class.forName("org.junit.platform.launcher.Launcher"));
    Path jar =
        FrameworkJar.LAUNCHER.releaseFor(FrameworkJar.OWN_PLATFORM).in(root.resolve("repository"));
    Files.createDirectories(jar.getParent());
    return Files.copy(own, jar);
  }

  @Test
  void ownPlatformIsTheOneThatThisProjectBundles() throws Exception {
    assertThat(
            Class.forName("org.junit.platform.engine.TestEngine")
                .getPackage()
                .getImplementationVersion())
        .isEqualTo(FrameworkJar.OWN_PLATFORM.text());
  }

  @Test
  void jarsAreKnownByContentAmongThousands() throws Exception {
    Path launcher = installLauncher();
    List<Path> classPath = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      classPath.add(Files.writeString(root.resolve("junit-4." + i + ".jar"), "not a jar"));
    }
    classPath.addAll(renamedJupiter());
    TestModule first = complete(classPath);
    assertThat(first.classPath()).hasSize(classPath.size() + 1).endsWith(launcher);
    assertThat(Frameworks.canRunTests(first)).isTrue();
    assertThat(complete(classPath)).isEqualTo(first);
    assertThat(complete(first.classPath())).isEqualTo(first);
  }

  private void completeInBuild(List<Path> classPath, Map<String, String> settings) {
    Map<String, String> parameters = new HashMap<>();
    settings.forEach((name, value) -> parameters.put(BuildSettings.PREFIX + name, value));
    Frameworks.complete(
        TestModule.plain(root, classPath, List.of()).withMoreJunitParameters(parameters),
        log.request(root, true));
  }

  @Test
  void aLauncherThatGradleLacksIsNotSupplied() throws Exception {
    List<Path> jupiter = renamedJupiter();
    assertThatThrownBy(
            () ->
                completeInBuild(jupiter, Map.of("providers", "GRADLE_PLATFORM", "gradle", "9.3.1")))
        .isInstanceOf(UnsupportedSettingException.class)
        .hasMessageContaining("without junit-platform-launcher");
  }

  @Test
  void aTimeLimitForAWholeTestOfASuiteFileIsRefused() throws Exception {
    Map<String, String> settings = Map.of(BuildSettings.SUITE_FILES, "suite.xml");
    Files.writeString(
        root.resolve("suite.xml"), "<suite time-out='9'><!-- <test parallel='tests'> --></suite>");
    completeInBuild(List.of(), settings);

    Files.writeString(root.resolve("suite.xml"), "<suite time-out='9'\n parallel=\"tests\"/>");
    assertThatThrownBy(() -> completeInBuild(List.of(), settings))
        .hasMessageContaining("--ignore-setting time-out");
  }

  @Test
  void modulePathCountsAsPresent() throws Exception {
    Path launcher = installLauncher();
    TestModule modular =
        TestModule.plain(root, List.of(), List.of())
            .withJvmArgs(ModulePaths.arguments(renamedJupiter()));
    TestModule completed =
        Frameworks.complete(modular, log.request(root, true, "-Dmaven.repo.local=repository"));
    assertThat(completed.classPath()).containsExactly(launcher);
    assertThat(completed.jvmArgs()).containsAll(ModulePaths.platformOpens());
  }

  @Test
  void aLauncherOfAnotherLineIsNamedWithItsEngine() throws Exception {
    Path launcher = root.resolve("junit-platform-launcher-1.9.3.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(launcher))) {
      out.putNextEntry(new JarEntry(FrameworkJar.LAUNCHER.marker()));
    }
    List<Path> classPath = renamedJupiter();
    classPath.add(launcher);
    assertThat(complete(classPath).classPath()).isEqualTo(classPath);
    assertThat(log.warnings)
        .singleElement()
        .asString()
        .contains("1.9.3", FrameworkJar.OWN_PLATFORM.text());
  }

  @Test
  void noFrameworkMeansNoChange() {
    TestModule module = complete(List.of(root));
    assertThat(module.classPath()).containsExactly(root);
    assertThat(Frameworks.canRunTests(module)).isFalse();
  }
}
