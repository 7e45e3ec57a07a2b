package dev.isorun.internal.runner.handover;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.frameworks.Frameworks;
import dev.isorun.internal.runner.project.gradle.GradleTask;
import dev.isorun.internal.runner.project.maven.SurefireExecution;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the Maven extension or the Gradle plugin gives isorun: the facts of one execution or task
 * that is to run now, in a build that waits for it.
 */
public record Handover(BuildFacts facts) {

  public static Handover read(Path file) {
    BuildFacts facts = BuildFacts.read(file);
    if (!facts.has("tests") || !facts.has("answer")) {
      throw new UsageException(file + " is not from isorun's Maven extension or Gradle plugin");
    }
    return new Handover(facts);
  }

  /** Reads the file and deletes it. It may hold secrets, and a build that is killed cannot. */
  public static Handover take(Path file) {
    Handover handover = read(file);
    file.toFile().delete();
    return handover;
  }

  /** The same for all executions of one run of the build. */
  public String buildId() {
    return facts.text("buildId");
  }

  /**
   * Set when the build asks only for a key of the files that isorun would read: the tests' working
   * directory.
   */
  public @Nullable Path inputsFrom() {
    return facts.has("inputsFrom") ? facts.path("inputsFrom") : null;
  }

  /** Whether Gradle's test-retry asks for the tests that have just failed. */
  public boolean isRetry() {
    return facts.pairs("buildSetting").containsKey("retry");
  }

  /** Where the build expects the outcome. */
  public Path answer() {
    return facts.path("answer");
  }

  /** How to tell the build that tests which are named may be absent; null if it has been told. */
  public @Nullable String wayToAllowNoMatch() {
    if (facts.text("failIfNoSpecifiedTests").equals("false")) {
      return null;
    }
    String plugin = facts.text("plugin").contains("failsafe") ? "failsafe" : "surefire";
    return isOfMaven()
        ? "-D" + plugin + ".failIfNoSpecifiedTests=false"
        : "filter.failOnNoMatchingTests = false";
  }

  public boolean isOfMaven() {
    return facts.has("plugin");
  }

  /** The {@code isorun.*} properties of the module's POM and of Maven's JVM, without the prefix. */
  public Map<String, String> pomOptions() {
    return facts.pairs("pomOption");
  }

  /** The user's {@code -Disorun.*} and what names the build: each option's key and a value. */
  public List<Map.Entry<String, String>> options() {
    return facts.entries("option");
  }

  /** Options that stand for settings of the build, and that isorun.toml therefore overrides. */
  public Map<String, String> defaults() {
    return facts.pairs("defaultOption");
  }

  public Project project(Path root, ProjectRequest request) {
    BuildFacts honoured = facts.ignoring(request.ignoredSettings());
    TestModule module =
        isOfMaven()
            ? new SurefireExecution(honoured, request.log()).toOwnModule(request.root())
            : GradleTask.toModule(honoured, request.root());
    return new Project(root, List.of(Frameworks.complete(module, request)), Project.Part.EXECUTION);
  }
}
