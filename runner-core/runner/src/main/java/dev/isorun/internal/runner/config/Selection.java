package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which tests something applies to. An empty list does not narrow.
 *
 * @param tests patterns or ids, as {@code --test} takes them
 * @param recorded tests of an earlier run, selected beside {@code tests} by their exact ids
 * @param tags JUnit tag expressions, of which a test must match one
 */
public record Selection(
    List<String> tests,
    List<RecordedTest> recorded,
    List<String> excludes,
    List<String> tags,
    List<String> modules) {
  public static final Selection ALL = of(Options.NONE);

  /** A test as results name it. The class is needed because not every id holds it. */
  public record RecordedTest(String id, @Nullable String className, @Nullable String invocation) {}

  public static Selection of(Options options) {
    if (options.all(Option.TEST).stream().anyMatch(String::isBlank)) {
      throw new UsageException("--test is empty: give a pattern, or leave it out to run all");
    }
    return new Selection(
        options.all(Option.TEST),
        List.of(),
        options.all(Option.EXCLUDE),
        options.all(Option.TAG),
        options.all(Option.MODULE));
  }

  /**
   * The config file's selection together with the command line's. Naming tests sets the file's
   * aside, so that any test can be run. Otherwise excludes add up, and tags or modules replace the
   * file's tags or modules.
   */
  public Selection then(Selection commandLine) {
    if (!commandLine.tests.isEmpty()) {
      return commandLine;
    }
    return new Selection(
        tests,
        recorded,
        Stream.concat(excludes.stream(), commandLine.excludes.stream()).toList(),
        commandLine.tags.isEmpty() ? tags : commandLine.tags,
        commandLine.modules.isEmpty() ? modules : commandLine.modules);
  }

  /** The same excludes, tags and modules, for just these tests of an earlier run. */
  public Selection ofRecorded(List<RecordedTest> others) {
    return new Selection(List.of(), others, excludes, tags, modules);
  }

  /** A program's id is its name as it is, so a pattern that is such an id has to be escaped. */
  public Selection escaping(List<String> programs) {
    UnaryOperator<String> escape =
        text -> {
          String name = TestId.parse(text).withoutCell().toString();
          for (String program : programs) {
            if (program.equals(text) || program.equals(name)) {
              return TestId.escape(program, "*?!$% ") + text.substring(program.length());
            }
          }
          return text;
        };
    return new Selection(
        tests.stream().map(escape).toList(),
        recorded,
        excludes.stream().map(escape).toList(),
        tags,
        modules);
  }
}
