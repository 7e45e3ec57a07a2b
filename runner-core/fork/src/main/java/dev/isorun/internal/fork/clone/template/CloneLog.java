package dev.isorun.internal.fork.clone.template;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Tells the user about cloning, without repeating what holds for many forks. Thread-safe. */
public final class CloneLog {
  private static final int NAMES_SHOWN = 5;

  private record WholeClasses(String reason, Set<String> names) {}

  private final Map<String, WholeClasses> byClass = new LinkedHashMap<>();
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

  /** Notes, for {@link #sayByClass}, that these classes get a JVM each and their tests do not. */
  public synchronized void byClass(Set<String> classes, String reason) {
    if (!classes.isEmpty()) {
      explain("one JVM for each of " + classes + ", because " + reason);
      byClass
          .computeIfAbsent(kindOf(reason), kind -> new WholeClasses(reason, new TreeSet<>()))
          .names()
          .addAll(classes);
    }
  }

  /** Gives one line for each kind of reason that has been noted since the last call. */
  public synchronized void sayByClass() {
    for (WholeClasses classes : byClass.values()) {
      String names =
          classes.names().stream()
              .limit(NAMES_SHOWN)
              .map(name -> name.replaceFirst(".*\\.", ""))
              .collect(Collectors.joining(", "));
      int more = classes.names().size() - NAMES_SHOWN;
      warn.accept(
          "one JVM for each class (%s%s), because %s. --isolation method splits them"
              .formatted(names, more > 0 ? " and " + more + " more" : "", classes.reason()));
    }
    byClass.clear();
  }

  private static String kindOf(String reason) {
    return reason.replaceAll("^.*because |\\d+|/\\S*", "");
  }

  /** Warns once for each kind of reason, however many classes and ports that holds for. */
  public void warnOnce(String reason, String advice) {
    if (told.add(kindOf(reason))) {
      warn.accept(reason + advice);
    } else {
      debug(reason);
    }
  }
}
