package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.faststart.OwnArchive;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;

/** The {@code isorun} command. */
public final class Main {
  private Main() {}

  /** In code rather than in annotations, for the same reason as {@link RunCommand#spec}. */
  private static CommandSpec spec(Invoker invoker) {
    CommandSpec spec = CommandSpec.wrapWithoutInspection(invoker).name("isorun");
    spec.usageMessage()
        .description("Runs JVM tests, each in a process of its own.")
        .synopsisSubcommandLabel("COMMAND")
        .exitCodeListHeading("%nExit codes:%n")
        .exitCodeList(
            UsageMessageSpec.keyValuesMap(
                "  0:nothing failed",
                "  1:a test failed, crashed or timed out, or a dependency between tests was found",
                "  2:bad usage or config",
                "  3:the build, discovery, a launcher or the disk failed",
                "  4:no test matched",
                "130:interrupted"));
    return spec;
  }

  /** By name, so that only the command in use has to be loaded and reflected on. */
  private static Map<String, Supplier<Object>> commands(String... args) {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("run", () -> new RunCommand().spec());
    commands.put("watch", () -> new WatchCommand());
    commands.put("list", () -> new ListCommand());
    commands.put("inputs", () -> new InputsCommand());
    commands.put("rerun", () -> new RerunCommand());
    commands.put("repro", () -> new ReproCommand());
    commands.put("bisect", () -> new BisectCommand());
    commands.put("audit", () -> new AuditCommand());
    commands.put("compare", () -> new CompareCommand());
    commands.put("merge", () -> new MergeCommand());
    commands.put("report", () -> new ReportCommand());
    commands.put(
        "tune", () -> TuningCases.areNamedIn(args) ? TuningCases.command() : new TuneCommand());
    commands.put("doctor", () -> new DoctorCommand());
    return commands;
  }

  public static void main(String[] args) {
    OperatingSystem.CURRENT.speedUpProcessStarts();
    System.setOut(utf8(1));
    System.setErr(utf8(2));
    // Converters for java.sql and java.time types, which Picocli would look up at every start.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.setProperty("picocli.disable.closures", "true");
    Invoker process = Invoker.ofProcess();
    Interrupts.run(
        process.cancellation(),
        () -> {
          int code = execute(process, OperatingSystem.CURRENT.ownArguments(args));
          OwnArchive.tend();
          return code;
        });
  }

  private static PrintStream utf8(int descriptor) {
    return new PrintStream(
        new BufferedOutputStream(OperatingSystem.CURRENT.standardStream(descriptor)), true, UTF_8);
  }

  /** Carries out one command line, and returns its exit code. */
  static int execute(Invoker invoker, String... args) {
    CommandLine isorun = parser(args.length == 0 ? "" : args[0], invoker, args);
    if (args.length == 0) {
      isorun.usage(invoker.environment().err());
      return ExitCode.BAD_USAGE;
    }
    return isorun.execute(args);
  }

  /** A parser with only the named command, or with all of them if no command has that name. */
  static CommandLine parser(String commandName, Invoker invoker, String... args) {
    RunEnvironment environment = invoker.environment();
    CommandLine isorun = new CommandLine(spec(invoker));
    Map<String, Supplier<Object>> commands = commands(args);
    if (commands.containsKey(commandName)) {
      commands.keySet().retainAll(Set.of(commandName));
    }
    commands.values().forEach(command -> isorun.addSubcommand(command.get()));
    isorun.getSubcommands().values().forEach(Main::addHelp);
    addHelp(isorun);
    isorun
        .getCommandSpec()
        .version("isorun " + Main.class.getPackage().getImplementationVersion())
        .addOption(
            OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Print the version.")
                .build());
    return isorun
        .setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .setOverwrittenOptionsAllowed(true)
        .setAllowOptionsAsOptionParameters(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Path.class, Main::path)
        .setOut(new PrintWriter(environment.out(), true, UTF_8))
        .setErr(new PrintWriter(environment.err(), true, UTF_8))
        .setParameterExceptionHandler((e, given) -> badUsage(e, environment.err()))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(e, invoker));
  }

  private static void addHelp(CommandLine command) {
    command.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true).width(100);
    command
        .getCommandSpec()
        .addOption(
            OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this.").build());
  }

  private static Path path(String text) {
    try {
      return Path.of(NativeText.check(text, "the path " + text));
    } catch (UsageException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  private static int badUsage(ParameterException e, PrintStream err) {
    err.println("error: " + e.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(e, err);
    err.println("See " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
    return ExitCode.BAD_USAGE;
  }

  private static int failed(Exception thrown, Invoker invoker) {
    PrintStream err = invoker.environment().err();
    Exception e =
        thrown instanceof InvalidPathException invalid
            ? NativeText.unencodable("the path " + invalid.getInput())
            : thrown;
    if (invoker.cancellation().reason() == Cancellation.Reason.INTERRUPT) {
      err.println("interrupted");
      return ExitCode.INTERRUPTED;
    }

    if (e instanceof UsageException || e instanceof SetupException) {
      err.println("error: " + e.getMessage());
      return e instanceof UsageException ? ExitCode.BAD_USAGE : ExitCode.SETUP_FAILED;
    }
    err.println("error: this is a fault in isorun; please report it with what follows");
    e.printStackTrace(err);
    return ExitCode.SETUP_FAILED;
  }
}
