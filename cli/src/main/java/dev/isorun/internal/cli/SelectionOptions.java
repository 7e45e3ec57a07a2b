package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Selection;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Which tests. */
final class SelectionOptions {
  @Option(
      names = {"-t", "--test"},
      paramLabel = "PATTERN",
      description =
          "FooTest, FooTest#bar*, com.example.*, or an id. Replaces the build's includes.")
  List<String> tests = new ArrayList<>();

  @Option(names = "--exclude", paramLabel = "PATTERN", description = "Leave these out.")
  List<String> excludes = new ArrayList<>();

  @Option(names = "--tag", paramLabel = "EXPR", description = "A JUnit tag expression.")
  List<String> tags = new ArrayList<>();

  @Option(names = "--config", paramLabel = "NAME", description = "Only this [[config]].")
  List<String> configs = new ArrayList<>();

  @Option(names = "--module", paramLabel = "M", description = "Only this module; . is the root.")
  List<String> modules = new ArrayList<>();

  /** Selectors on the command line replace all those of the file. */
  Selection or(Selection fromFile) {
    if (tests.stream().anyMatch(String::isBlank)) {
      throw new UsageException("--test is empty: give a pattern, or leave it out to run all");
    }
    Selection own = new Selection(tests, excludes, tags, modules);
    return own.equals(Selection.ALL) ? fromFile : own;
  }
}
