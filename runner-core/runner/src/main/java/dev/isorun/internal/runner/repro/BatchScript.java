package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.base.Shell;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.support.AtomicFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A replay as a batch file, since no line for cmd.exe can set variables for one command alone. */
final class BatchScript {
  private BatchScript() {}

  /** Returns the command that runs it. */
  static String write(Path directory, Environment environment, List<String> command) {
    Path file = directory.resolve("repro.cmd");
    byte[] script = text(environment, command).getBytes(StandardCharsets.UTF_8);
    AtomicFile.writeOrFail(file, out -> out.write(script));
    return OperatingSystem.CURRENT
        .shell()
        .join(List.of("cmd", "/d", "/c", "call", file.toString()));
  }

  /**
   * A secret stays out of it: its variable is inherited, and a property is read from a variable.
   */
  static String text(Environment environment, List<String> command) {
    List<String> lines = new ArrayList<>();
    lines.add("cd /d " + quote(environment.directory().toString()));
    if (environment.clear()) {
      System.getenv().keySet().stream()
          .filter(name -> environment.get(name) == null && !name.startsWith("="))
          .forEach(name -> lines.add(set(name, "")));
    }
    Secrets.maskEnv(environment.variables())
        .forEach(
            (name, value) -> {
              if (value == null || value.equals(environment.variables().get(name))) {
                lines.add(set(name, value == null ? "" : value));
              }
            });
    lines.add(command.stream().map(BatchScript::word).collect(Collectors.joining(" ")));
    if (lines.stream().anyMatch(line -> line.contains("\n") || line.contains("\r"))) {
      throw new UsageException(
          "a batch file cannot hold the line break in this test's settings: leave out --print");
    }
    if (lines.stream().flatMapToInt(String::chars).anyMatch(c -> c > 127)) {
      // cmd reads the file in the console's code page.
      lines.add(0, "chcp 65001 >nul");
    }
    lines.addAll(0, List.of("@echo off", "setlocal DisableDelayedExpansion"));
    return String.join("\r\n", lines) + "\r\n";
  }

  private static String set(String name, String value) {
    return "set " + (name + "=" + value).replaceAll("[\\^&|<>()\"]", "^$0").replace("%", "%%");
  }

  private static String word(String word) {
    if (!word.startsWith("-D") || Secrets.maskArgs(List.of(word)).contains(word)) {
      return quote(word);
    }
    String name = word.substring(2, word.indexOf('='));
    return "\"-D" + name + "=%" + RecordedArgs.variableFor(name) + "%\"";
  }

  private static String quote(String word) {
    return Shell.quoteForWindows(word).replace("%", "%%");
  }
}
