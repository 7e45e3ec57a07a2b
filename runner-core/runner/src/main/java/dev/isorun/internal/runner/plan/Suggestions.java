package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Nearest;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.select.ClassScanner;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the name that a mistyped pattern probably meant. */
final class Suggestions {
  private Suggestions() {}

  /** The nearest class or method, written with or without its package as the pattern is. */
  static Optional<String> nearest(String pattern, List<ModuleTests> modules) {
    Set<String> names = new HashSet<>();
    for (ModuleTests tests : modules) {
      List<String> classes = ClassScanner.classesIn(tests.module().scan());
      classes.forEach(name -> names.add(TestId.named(name).toString()));
      for (ScannedClass.Found found : tests.discovered().toList()) {
        TestInfo test = found.test();
        if (test.className() != null && test.methodName() != null) {
          names.add(TestId.ofMethod(test.className(), test.methodName(), "").toString());
        }
      }
    }
    List.copyOf(names).forEach(name -> names.add(TestId.parse(name).shortened()));
    TestId wanted = TestId.parse(pattern);
    String ofClass = wanted.ofItsClass().name();
    if (names.contains(ofClass)) {
      return Nearest.of(
          wanted.name(), names.stream().filter(name -> name.startsWith(ofClass + "#")).toList());
    }
    // A class that no pattern matched was not discovered, so its methods are not known.
    return Nearest.of(wanted.name(), names)
        .or(
            () ->
                Nearest.of(ofClass, names)
                    .map(name -> name + wanted.name().substring(ofClass.length())));
  }
}
