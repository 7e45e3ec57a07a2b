package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.base.PrivateFiles;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.JavaCommand;
import dev.isorun.internal.fork.run.OrderedFork;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A replay as one line for a shell, which needs no isorun process. */
public final class ShellLine {
  private ShellLine() {}

  /** Leaves the worker's request in the state directory. Secrets appear as variables. */
  public static String of(Replay replay, Session session) {
    if (replay.fork().hasRanks()) {
      throw new UsageException(
          "a test with ranks is no single command, as they meet through isorun: leave out --print");
    }
    if (!replay.fixtures().isEmpty()) {
      throw new UsageException(
          "a test with fixtures or DEPENDS is no single command: leave out --print");
    }
    Jvm jvm = replay.fork().variant().jvm(replay.slot());
    Environment environment = jvm.environment();
    String name = new Digest().addAll(replay.fork().ids()).add(replay.after().toString()).hex();
    Path directory = session.state().internal("repro").resolve(name);
    List<String> command = command(replay, jvm, session, directory);
    return File.separatorChar == '\\'
        ? BatchScript.write(directory, environment, command)
        : line(environment, command);
  }

  private static String line(Environment environment, List<String> command) {
    List<String> words = new ArrayList<>(List.of("env"));
    if (environment.clear()) {
      words.add("-i");
    }
    List<String> assignments = new ArrayList<>();
    Secrets.maskEnv(environment.variables())
        .forEach(
            (name, value) -> {
              if (value == null) {
                words.add("-u " + ShellWords.quote(name));
              } else if (value.equals(environment.variables().get(name))) {
                assignments.add(ShellWords.quote(name + "=" + value));
              } else {
                assignments.add(fromVariable(name + "=", name.replaceAll("\\W", "_")));
              }
            });
    words.addAll(assignments);
    for (String word : command) {
      if (!word.startsWith("-D") || Secrets.maskArgs(List.of(word)).contains(word)) {
        words.add(ShellWords.quote(word));
      } else {
        String name = word.substring(2, word.indexOf('='));
        words.add(fromVariable("-D" + name + "=", RecordedArgs.variableFor(name)));
      }
    }
    return "(cd "
        + ShellWords.quote(environment.directory().toString())
        + " && "
        + String.join(" ", words)
        + ")";
  }

  private static String fromVariable(String prefix, String variable) {
    return ShellWords.quote(prefix) + "\"$" + variable + "\"";
  }

  private static List<String> command(Replay replay, Jvm jvm, Session session, Path directory) {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory.getParent());
        PrivateFiles.createDirectory(directory);
      }
      ForkFiles files = new ForkFiles(directory, Files.createDirectories(directory.resolve("tmp")));
      if (replay.fork().workload() instanceof Workload.GoogleTest cases) {
        List<String> command = new ArrayList<>(jvm.wrapper());
        command.addAll(SlotPlaceholder.fill(cases.binary().command(), replay.slot()));
        command.addAll(cases.binary().flagsFor(replay.order(), directory));
        return command;
      }
      if (replay.fork().workload() instanceof Workload.CTestCommand own) {
        return Stream.concat(jvm.wrapper().stream(), own.command().stream()).toList();
      }
      if (!(replay.fork().workload() instanceof Workload.Standalone standalone)) {
        List<Path> worker = Cache.locate(session.state().cache()).bundled("worker");
        return new OrderedFork(jvm, replay.order(), replay.fork().variant().timeout())
            .standalone(Startup.plain(worker, jvm), files);
      }
      Program program = standalone.program();
      List<String> command = new ArrayList<>(jvm.wrapper());
      if (program.mainClass() != null) {
        command.add(jvm.jdk().java().toString());
        command.addAll(jvm.args());
        jvm.systemProperties().forEach((key, value) -> command.add("-D" + key + "=" + value));
        command.addAll(JavaCommand.classPathArgs(jvm.jdk(), jvm.classPath(), directory));
        command.add(program.mainClass());
      }
      command.addAll(SlotPlaceholder.fill(program.command(), replay.slot()));
      return command;
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + directory, e);
    }
  }
}
