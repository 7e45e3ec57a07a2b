package dev.isorun.internal.runner.project.gradle;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.UnsupportedSettingException;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.DaemonHome;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.Inherited;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A Gradle build, or one project of a larger one, asked through a probe that an init script
 * applies.
 */
public final class GradleBuild implements BuildTool {
  private static final String[] SETTINGS = {"settings.gradle", "settings.gradle.kts"};

  private final ProjectRequest request;
  private final Path top;
  private final List<String> launcher;

  public GradleBuild(ProjectRequest request) {
    this.request = request;
    this.top = topOf(request.root());
    this.launcher = BuildFiles.launcher(top, "gradlew", "gradle", ".bat");
  }

  /** A project needs no script of its own when the settings above it include it. */
  public static boolean isAt(Path directory) {
    return BuildFiles.holdsAny(directory, "build.gradle", "build.gradle.kts")
        || BuildFiles.holdsAny(directory, SETTINGS)
        || (Files.isDirectory(directory.resolve("src")) && !topOf(directory).equals(directory));
  }

  private static Path topOf(Path project) {
    for (Path directory = project; directory != null; directory = directory.getParent()) {
      if (BuildFiles.holdsAny(directory, SETTINGS)) {
        return directory;
      }
    }
    return project;
  }

  @Override
  public String name() {
    return "Gradle";
  }

  @Override
  public Path top() {
    return top;
  }

  @Override
  public List<String> arguments() {
    List<String> arguments =
        new ArrayList<>(request.tasks().isEmpty() ? List.of("check") : request.tasks());
    arguments.addAll(request.toolArguments());
    return arguments;
  }

  @Override
  public void identify(Digest digest) {
    BuildFiles.identify(digest, launcher);
  }

  @Override
  public void build(Path answer, @Nullable Pause pause) {
    if (launcher.isEmpty()) {
      throw new SetupException(
          top
              + " is a Gradle project, but it has no gradlew and gradle is not on the PATH: install"
              + " Gradle");
    }
    // The probe's jar, and the init script that applies it.
    List<Path> probe = request.cache().bundled("gradle-probe");
    List<String> command = new ArrayList<>(Pause.wrapper(pause));
    command.addAll(launcher);
    command.addAll(
        List.of("--init-script", probe.get(1).toAbsolutePath().toString(), "--console=plain"));
    // The user's own word on daemons stands.
    DaemonHome daemons =
        request.toolArguments().stream()
                .anyMatch(word -> word.matches("--(no-)?daemon|.*daemon\\.registry.*"))
            ? null
            : request.daemons();
    if (!request.buildArgs().contains("--daemon")) {
      command.add(daemons == null ? "--no-daemon" : "--daemon");
      command.add("-Pkotlin.compiler.execution.strategy=in-process");
    }
    if (daemons != null) {
      command.add("-Dorg.gradle.daemon.registry.base=" + daemons.registry());
    }
    // A cached configuration would skip the init script. As properties, older releases accept
    // these.
    command.add("-Dorg.gradle.configuration-cache=false");
    command.add("-Dorg.gradle.unsafe.configuration-cache=false");
    command.add("-Dorg.gradle.unsafe.isolated-projects=false");
    command.add("-Dorg.gradle.isolated-projects=false");
    command.add("-Disorun.skip=true");
    if (pause != null) {
      // So that one task's failed tests keep no other task's from running.
      command.add("--continue");
    }
    command.addAll(arguments());
    request.log().debug(ShellWords.join(command));
    Map<String, @Nullable String> env = new HashMap<>();
    env.put("ISORUN_PROBE_JAR", probe.get(0).toAbsolutePath().toString());
    env.put("ISORUN_PROBE_OUTPUT", answer.toString());
    env.put("ISORUN_PROBE_TESTS", wantedTests());
    env.put("ISORUN_PROBE_PAUSE", pause == null ? "" : pause.directory().toString());
    env.put("ISORUN_PROBE_LIFELINE", daemons == null ? "" : daemons.lifeline().toString());
    // As hash codes, since all the values may be more than one variable can hold.
    env.put(
        "ISORUN_PROBE_VARIABLES",
        Inherited.variables().entrySet().stream()
            .map(variable -> "" + (variable.getKey() + "=" + variable.getValue()).hashCode())
            .collect(Collectors.joining(",")));
    ExternalCommand.Result result =
        ExternalCommand.run(command, request.root(), env, Pause.limit(pause), request.log()::debug);
    BuildFacts facts = BuildFacts.read(answer);
    boolean onlyTestsFailed =
        facts.has("failedTests") && !facts.has("failedStep") && !facts.has("failedTask");
    if (facts.isEmpty() || (result.exitCode() != 0 && !onlyTestsFailed)) {

      if (facts.has("otherInternals")) {
        throw new UnsupportedSettingException(
            facts.text("otherInternals"),
            "Use Gradle 7.4 to 9.3, or a later isorun. With --class-path, isorun needs no Gradle");
      }
      throw new SetupException("Gradle failed in " + top + ":\n" + errors(result.output()));
    }
  }

  /** What the probe is to build for. */
  private String wantedTests() {
    if (!request.build()) {
      return "compiled";
    }
    return request.allTests() ? "all" : request.runsTests() ? "some" : "listed";
  }

  /** The output without Gradle's progress lines and its advice on itself. */
  static String errors(String output) {
    List<String> lines =
        BuildFiles.withoutStackFrames(output)
            .replaceAll("(?s)\\* Try:.*?(?=\\n={10}|\\z)", "")
            .lines()
            .filter(line -> !line.isBlank())
            .filter(
                line ->
                    !line.matches(
                        "> Task (?!.*FAILED).*|To honour the JVM .*|Daemon will .*|.*Problems report is .*"))
            .toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 80), lines.size()));
  }

  @Override
  public TestModule pausedAt(BuildFacts section) {
    return GradleTask.toModule(section, request.root());
  }

  @Override
  public void sayWhatIsLeftOut(BuildFacts facts) {
    if (facts.has("otherChecks")) {
      request
          .log()
          .info(
              "Left out of check, since they run no tests: "
                  + String.join(", ", new TreeSet<>(facts.texts("otherChecks"))));
    }

    Set<String> outside = new TreeSet<>(facts.texts("taskOutside"));
    if (!request.tasks().isEmpty() && facts.testSections().isEmpty()) {
      request
          .log()
          .warn(
              "--task " + String.join(", ", request.tasks()) + " runs no Test task that has tests");
    } else if (request.tasks().isEmpty() && !outside.isEmpty()) {
      request
          .log()
          .warn(
              "Test tasks outside check are left out, unless --task names them: "
                  + String.join(", ", outside));
    }
  }

  @Override
  public List<TestModule> modules(BuildFacts facts) {
    return facts.testSections().stream().map(this::pausedAt).toList();
  }
}
