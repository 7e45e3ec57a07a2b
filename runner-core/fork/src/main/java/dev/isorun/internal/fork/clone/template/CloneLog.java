package dev.isorun.internal.fork.clone.template;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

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

  /** Warns once for each kind of reason, however many classes and ports that holds for. */
  public void warnOnce(String reason, String advice) {
    if (told.add(reason.replaceAll("^.*because |\\d+|/\\S*", ""))) {
      warn.accept(reason + advice);
    } else {
      debug(reason);
    }
  }
}
