package dev.isorun.internal.runner.affected;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.isorun.internal.fork.model.ReportNames;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.worker.protocol.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a fork's last run.
 *
 * @param key that of its {@link Surroundings} and its workload
 * @param ranBecause why it was not reused then
 * @param objection why it cannot be reused; null if its tests passed or are disabled, and all that
 *     it read is known
 * @param shared the names of the lists of inputs that it has in common with other forks
 */
record PassRecord(
    String key,
    String ranBecause,
    @Nullable String objection,
    List<String> shared,
    List<Input> inputs,
    List<RecordedTest> tests) {
  static PassRecord unusable(String ranBecause, String objection) {
    return new PassRecord("", ranBecause, objection, List.of(), List.of(), List.of());
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        text(
            new Message("fork")
                .with("key", key)
                .with("ranBecause", ranBecause)
                .with("objection", objection)
                .withAll("shared", shared)));
    for (RecordedTest recorded : tests) {
      TestInfo test = recorded.info();
      lines.add(
          text(
              new Message("test")
                  .with("id", test.id())
                  .with("skipReason", recorded.skipReason())
                  .with("uid", test.uniqueId())
                  .with("class", test.className())
                  .with("method", test.methodName())
                  .with("name", test.displayName())
                  .with("invocation", test.invocation())
                  .with("legacyName", test.reportNames().legacyName())
                  .with("classDisplayName", test.reportNames().classDisplayName())));
    }
    inputs.forEach(input -> lines.add(input.line()));
    return lines;
  }

  private static String text(Message message) {
    String line = new String(message.encode(), ISO_8859_1);
    return line.substring(0, line.length() - 1);
  }

  static PassRecord parse(List<String> lines, Function<String, Input> parser) {
    Message fork = Message.decode(lines.get(0));
    List<RecordedTest> tests = new ArrayList<>();
    List<Input> inputs = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      if (line.startsWith("test\t")) {
        Message test = Message.decode(line);
        tests.add(
            new RecordedTest(
                new TestInfo(
                    test.get("id"),
                    test.find("uid"),
                    test.find("class"),
                    test.find("method"),
                    test.get("name"),
                    test.find("invocation"),
                    new ReportNames(test.find("legacyName"), test.find("classDisplayName"))),
                test.find("skipReason")));
      } else {
        inputs.add(parser.apply(line));
      }
    }
    return new PassRecord(
        fork.get("key"),
        fork.get("ranBecause"),
        fork.find("objection"),
        fork.all("shared"),
        inputs,
        tests);
  }
}
