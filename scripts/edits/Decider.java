import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.runner.affected.PlanRecords;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import dev.isorun.internal.runner.workspace.Workspace;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * The part of check-edits that stays warm beside isorun's own classes. It compiles files, and says
 * which forks {@code --affected} would reuse. A request is a line of words between tabs, and its
 * answer is any number of such lines and then an empty one.
 */
final class Decider {
  private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
  private static final StandardJavaFileManager FILES =
      JAVAC.getStandardFileManager(null, null, StandardCharsets.UTF_8);

  public static void main(String[] args) throws IOException {
    Configuration project = Configuration.read(null, Options.NONE.with(Option.NO_BUILD, "true"));
    RunEnvironment environment =
        new RunEnvironment(System.err, System.err, System.getenv(), fd -> false, file -> List.of());
    try (Workspace workspace = new Workspace(project.root(), project.state());
        Run run =
            new Run(
                project,
                Run.Goal.LIST,
                new RequestContext(environment, List.of(), new Cancellation(), any -> workspace))) {
      Plan plan = run.ownPartOf(run.plan());
      Jvm jvm = plan.forks().get(0).variant().jvm(1);
      for (Scanner in = new Scanner(System.in); in.hasNextLine(); System.out.println()) {
        List<String> words = List.of(in.nextLine().split("\t"));
        switch (words.get(0)) {
          case "describe" -> describe(jvm);
          case "compile" -> compile(jvm, words.get(1), words.subList(2, words.size()));
          default -> decide(run, plan);
        }
      }
    }
  }

  /** Prints the class path, and the command that starts a test's JVM. */
  private static void describe(Jvm jvm) {
    answer(jvm.classPath().stream());
    answer(
        Stream.of(jvm.jdk().java()),
        jvm.args().stream(),
        jvm.systemProperties().entrySet().stream().map(property -> "-D" + property));
  }

  /** Prints a line if the files do not compile. */
  private static void compile(Jvm jvm, String output, List<String> sources) {
    String classPath =
        String.join(File.pathSeparator, jvm.classPath().stream().map(Path::toString).toList());
    List<String> options =
        List.of("-g", "-parameters", "-proc:none", "-cp", classPath, "-d", output);
    if (!JAVAC
        .getTask(
            Writer.nullWriter(),
            FILES,
            null,
            options,
            null,
            FILES.getJavaFileObjectsFromStrings(sources))
        .call()) {
      answer(Stream.of("refused"));
    }
  }

  /** Prints for each reused method its id, its unique id, and the unique ids of its passes. */
  private static void decide(Run run, Plan plan) {
    PlanRecords records =
        Reuse.of(run.session, run.options, run.workspace.cache().directory()).recordsOf(plan);
    for (PlannedFork fork : plan.forks()) {
      PlanRecords.Decision decision = records.decide(fork);
      if (decision.reason() == null) {
        fork.targets()
            .forEach(
                target ->
                    answer(
                        Stream.of(target.test().id(), target.test().uniqueId()),
                        decision.tests().stream()
                            .filter(test -> test.skipReason() == null && target.covers(test.info()))
                            .map(test -> test.info().uniqueId())));
      }
    }
  }

  private static void answer(Stream<?>... words) {
    System.out.println(
        String.join("\t", Stream.of(words).flatMap(part -> part.map(String::valueOf)).toList()));
  }
}
