package dev.isorun.internal.runner.order.foreign;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.repro.RecordedRun;
import dev.isorun.internal.runner.support.Names;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The tests of this project that ran before one test, in its JVM, in a run made elsewhere.
 *
 * @param notes what did not fit, as sentences
 */
public record RecoveredOrder(List<Target> before, List<String> notes) {
  /** {@code tests} are the suite's, in their default order, and {@code idOf} gives a whole id. */
  public static RecoveredOrder of(
      ForeignRun run, List<Target> tests, Target subject, Function<Target, String> idOf) {
    if (!run.recording().tests().isEmpty()) {
      return fromResults(run.recording(), tests, subject, idOf);
    }
    Map<String, List<Target>> byName = new HashMap<>();
    for (Target test : tests) {
      Stream.of(test.scanClass(), test.test().className(), method(test))
          .distinct()
          .forEach(name -> byName.computeIfAbsent(name, key -> new ArrayList<>()).add(test));
    }
    Target whole = subject.within(null);
    Map<ForeignRun.RanClass, List<Target>> ran = new LinkedHashMap<>();
    List<String> unknown = new ArrayList<>();
    for (ForeignRun.RanClass type : run.classes()) {
      List<String> names =
          type.methods().stream().anyMatch(byName::containsKey)
              ? type.methods()
              : List.of(type.name());
      ran.put(
          type,
          names.stream().flatMap(name -> byName.getOrDefault(name, List.of()).stream()).toList());
    }
    ForeignRun.RanClass own =
        ran.keySet().stream()
            .filter(type -> requireNonNull(ran.get(type)).contains(whole))
            .findFirst()
            .orElse(null);
    if (own == null) {
      return absent();
    }
    Set<Target> before = new LinkedHashSet<>();
    int elsewhere = 0;
    for (ForeignRun.RanClass type : run.classes().subList(0, run.classes().indexOf(own) + 1)) {
      List<Target> found = requireNonNull(ran.get(type));
      if (!type.jvm().isEmpty() && !own.jvm().isEmpty() && !type.jvm().equals(own.jvm())) {
        elsewhere++;
        continue;
      }
      found.stream().takeWhile(test -> !test.equals(whole)).forEach(before::add);
      if (found.isEmpty()) {
        unknown.add(type.name());
      } else {
        type.methods().stream()
            .takeWhile(name -> !name.equals(method(whole)))
            .filter(name -> !byName.containsKey(name))
            .distinct()
            .forEach(unknown::add);
      }
    }
    List<String> notes = new ArrayList<>(missing(unknown));
    if (elsewhere > 0) {
      notes.add("earlier classes that ran in another JVM, and are left out: " + elsewhere);
    }
    return new RecoveredOrder(List.copyOf(before), notes);
  }

  private static RecoveredOrder fromResults(
      RecordedRun recording, List<Target> tests, Target subject, Function<Target, String> idOf) {
    Map<String, Target> byId = new HashMap<>();
    tests.forEach(test -> byId.put(TestId.parse(idOf.apply(test)).upTo(0).toString(), test));
    String id = idOf.apply(subject);
    RecordedRun.Entry entry =
        recording.tests().values().stream()
            .filter(
                test ->
                    test.id().equals(id) || TestId.parse(test.id()).upTo(0).toString().equals(id))
            .findFirst()
            .orElse(null);
    if (entry == null) {
      return absent();
    }
    tests.forEach(test -> byId.put(idOf.apply(test), test));
    Set<Target> before = new LinkedHashSet<>();
    List<String> unknown = new ArrayList<>();
    for (String earlier : entry.predecessors()) {
      Target test = TestId.parse(earlier).findIn(byId);
      if (test == null) {
        unknown.add(earlier);
      } else if (!test.test().equals(subject.test())) {
        before.add(test);
      }
    }
    return new RecoveredOrder(List.copyOf(before), missing(unknown));
  }

  private static String method(Target test) {
    return test.test().className() + "#" + test.test().methodName();
  }

  private static RecoveredOrder absent() {
    return new RecoveredOrder(
        List.of(), List.of("not recovered: that run does not have this test"));
  }

  private static List<String> missing(List<String> names) {
    if (names.isEmpty()) {
      return List.of();
    }
    return List.of(
        "not recovered: "
            + Names.some(names, names.size(), 3)
            + " ran there, and cannot be found here");
  }
}
