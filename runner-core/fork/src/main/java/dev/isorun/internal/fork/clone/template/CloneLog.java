package dev.isorun.internal.fork.clone.template;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Tells the user about cloning, without repeating what holds for many forks. Thread-safe. */
public final class CloneLog {
  private final Consumer<String> debug;
  private final Consumer<String> warn;
  private final Set<String> told = ConcurrentHashMap.newKeySet();

  public CloneLog(Consumer<String> debug, Consumer<String> warn) {
    this.debug = debug;
    this.warn = warn;
  }

  public static CloneLog silent() {
    return new CloneLog(text -> {}, text -> {});
  }

  public void debug(String text) {
    debug.accept("cloning: " + text);
  }

  /** Gives a decision and its reason, once. */
  public void explain(String decision) {
    if (told.add(decision)) {
      debug(decision);
    }
  }

  /** Says that these classes get a JVM each, in place of one for each test. */
  public void byClass(Set<String> classes, String reason) {
    int shown = 5;
    String names =
        classes.stream()
            .limit(shown)
            .map(name -> name.replaceFirst(".*\\.", ""))
            .collect(Collectors.joining(", "));
    String more = classes.size() > shown ? " and " + (classes.size() - shown) + " more" : "";
    if (told.add(names)) {
      warn.accept(
          "one JVM for each class (%s%s), because %s. --isolation method splits them"
              .formatted(names, more, reason));
    }
  }

  /** Warns once for each kind of reason, however many classes and ports that holds for. */
  public void warnOnce(String reason, String advice) {
    if (told.add(reason.replaceAll("^.*because |\\d+|/\\S*", ""))) {
      warn.accept(reason + advice);
    } else {
      debug(reason);
    }
  }
}
