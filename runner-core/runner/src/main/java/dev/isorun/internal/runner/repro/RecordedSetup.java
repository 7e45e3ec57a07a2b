package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.plan.Debugging;
import dev.isorun.internal.runner.plan.ShownValues;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Overrides the settings that the project gives a test today with those that were recorded for it.
 */
public final class RecordedSetup {
  private static final Pattern NAMES_FILE =
      Pattern.compile("(?:-javaagent:|-agentpath:|@)([^=]+).*");
  private static final Pattern PORTABLE =
      Pattern.compile("-[DX].*|-[ed]s?a(:.*)?|--add-(opens|exports)=.*|--enable-.*");

  private final Path root;
  private final UnaryOperator<String> relocate;
  private final Settings own;
  private final Map<String, String> variables;
  private final Log log;

  /**
   * @param own the settings of this command line, which win over the recorded ones
   * @param variables where the values of masked secrets are looked up
   */
  public RecordedSetup(
      RecordedRun recording, Path root, Settings own, Map<String, String> variables, Log log) {
    RecordedArgs args = new RecordedArgs(recording.projectArgs());
    this.root = root;
    this.relocate = text -> args.moved(text, root);
    this.own = own;
    this.variables = variables;
    this.log = log;
  }

  public Variant over(Variant planned, RecordedRun.Entry entry) {
    ForkRecord fork = entry.fork();
    Settings settings = planned.settings();
    TestModule module = planned.module();
    List<String> jvmArgs = settings.jvmArgs();
    if (fork != null) {
      List<String> now = SlotPlaceholder.fill(planned.jvmArgs(), fork.slot());
      List<String> then =
          Stream.concat(
                  fork.jvmArgs().stream().filter(arg -> !Debugging.isAgent(arg)).map(relocate),
                  own.jvmArgs().stream())
              .toList();
      if (!then.equals(ShownValues.args(planned, now))) {
        // What is still the build's stays so, or the next results would show its values.
        List<String> ofBuild = now.subList(0, module.jvmArgs().size());
        List<String> all = jvmArgs(planned, now, then);
        jvmArgs = all.stream().filter(arg -> !ofBuild.contains(arg)).toList();
        module = module.withJvmArgs(all.stream().filter(ofBuild::contains).toList());
      }
      Duration timeout = Duration.ofMillis(fork.timeoutMs());
      if (own.find(Option.TIMEOUT) == null
          && !timeout.isZero()
          && !timeout.equals(Debugging.NO_TIMEOUT)) {
        settings = settings.with(Option.TIMEOUT, timeout);
      }
      if (fork.clearEnv() && own.find(Option.CLEAR_ENV) == null) {
        settings = settings.with(Option.CLEAR_ENV, true);
      }
      compareJdk(planned, fork);
    }
    return new Variant(
        module,
        planned.scope(),
        new Settings(env(planned, entry), jvmArgs, settings.choices(), settings.needs())
            .with(Option.RETRIES, null));
  }

  private Map<String, @Nullable String> env(Variant planned, RecordedRun.Entry entry) {
    Map<String, @Nullable String> recorded = new TreeMap<>();
    if (entry.fork() != null) {
      entry
          .fork()
          .inheritedOptions()
          .forEach(
              (name, value) -> {
                if (value.contains(Secrets.MASK)
                    || ShellWords.split(value).stream().anyMatch(this::lacksFile)) {
                  log.warn("the recorded " + name + " cannot be used here: " + value);
                } else {
                  recorded.put(name, value);
                }
              });
    }
    recorded.putAll(entry.env());
    Map<String, @Nullable String> today = planned.env();
    Map<String, @Nullable String> env = new TreeMap<>();
    recorded.forEach(
        (name, value) -> {
          if (value == null || !value.contains(Secrets.MASK)) {
            env.put(name, value == null ? null : relocate.apply(value));
            return;
          }
          if (ShownValues.isOfBuild(planned, name)) {
            return;
          }
          String secret = variables.containsKey(name) ? variables.get(name) : today.get(name);
          if (secret == null) {
            log.warn(RecordedArgs.maskWarning(name, name));
          } else {
            env.put(name, secret);
          }
        });
    env.putAll(own.env());
    return env;
  }

  private List<String> jvmArgs(Variant planned, List<String> now, List<String> then) {
    List<String> args = new ArrayList<>();
    List<String> wanted = then;
    List<String> shown = ShownValues.args(planned, now);
    if (planned.jvm(1).usesModulePath() || then.stream().anyMatch(this::lacksFile)) {
      // The build knows where these files are on this machine.
      args.addAll(now);
      wanted =
          then.stream()
              .filter(PORTABLE.asMatchPredicate())
              .filter(arg -> !now.contains(arg) && !shown.contains(arg))
              .toList();
      then.stream().filter(this::lacksFile).map(RecordedArgs::missingWarning).forEach(log::warn);
    }
    for (String arg : wanted) {
      if (!arg.contains(Secrets.MASK)) {
        args.add(arg);
        continue;
      }
      int today = shown.indexOf(arg);
      if (today >= 0 && (today < planned.module().jvmArgs().size() || !arg.startsWith("-D"))) {
        args.add(now.get(today));
        // The build may set one property twice.
        shown.set(today, "");
        continue;
      }
      if (!arg.startsWith("-D")) {
        log.warn(RecordedArgs.maskedWarning(arg));
        continue;
      }
      String name = arg.substring(2).split("=", 2)[0];
      String prefix = "-D" + name + "=";
      Optional.ofNullable(variables.get(RecordedArgs.variableFor(name)))
          .map(prefix::concat)
          .or(() -> now.stream().filter(other -> other.startsWith(prefix)).findFirst())
          .ifPresentOrElse(
              args::add,
              () -> log.warn(RecordedArgs.maskWarning(name, RecordedArgs.variableFor(name))));
    }
    return args;
  }

  private boolean lacksFile(String arg) {
    Matcher file = NAMES_FILE.matcher(arg);
    return file.matches() && !Files.exists(root.resolve(file.group(1)));
  }

  private void compareJdk(Variant planned, ForkRecord fork) {
    Jdk here = planned.jvm(1).jdk();
    if (!fork.java().isEmpty() && !fork.java().equals(here.java().toString())) {
      log.info(
          "It ran on %s then, and runs on %s (%s) now."
              .formatted(fork.java(), here.java(), here.version()));
    }
  }
}
