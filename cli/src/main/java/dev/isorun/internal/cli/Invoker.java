package dev.isorun.internal.cli;

import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.Inherited;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The process, or the test, in which a command line is carried out. It is the user object of
 * Picocli's root command, where each subcommand finds it.
 *
 * @param cancellation ends the command early, as Ctrl-C does
 */
record Invoker(RunEnvironment environment, Cancellation cancellation) {
  /** This process's streams and variables. */
  static Invoker ofProcess() {
    return new Invoker(
        new RunEnvironment(
            System.out,
            System.err,
            Inherited.variables(),
            OperatingSystem.CURRENT::isTerminal,
            TuningCases::programs),
        new Cancellation());
  }

  static Invoker of(CommandSpec command) {
    return (Invoker) command.root().userObject();
  }
}
