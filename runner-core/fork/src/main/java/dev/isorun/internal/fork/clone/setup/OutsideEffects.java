package dev.isorun.internal.fork.clone.setup;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What a set-up has to do with the world outside its process and its temporary directory. None of
 * that is copied with it, while each clone's tear-down would undo it.
 */
final class OutsideEffects {
  /** Quarkus's index of the test classes and its model of the project, made whenever missing. */
  private static final Predicate<String> CACHE =
      Pattern.compile(".*/(test-classes\\.idx|(target|build)/quarkus(/bootstrap(/[^/]*)?)?)")
          .asMatchPredicate();

  private OutsideEffects() {}

  /** Its first change, other than to a log. The text completes "because ...". */
  static Optional<String> find(List<Touch> inOrder) {
    Touches all = new Touches(new LinkedHashSet<>(inOrder));
    List<String> logs =
        all.names(Touch.Kind.APPENDED).stream()
            .filter(log -> !all.has(Touch.Kind.READ, log))
            .toList();
    for (Touch touch : all.all()) {
      String name = touch.name();
      String effect =
          switch (touch.kind()) {
            // It may have had to make a log's file or directory.
            case APPENDED, CHANGED ->
                logs.stream().anyMatch(log -> (log + "/").startsWith(name + "/"))
                    ? null
                    : "it writes " + name;
            case OVERWRITTEN -> "it writes " + name;
            case DELETED -> "it deletes " + name;
            case TREE -> name.isEmpty() ? "not all that it does can be seen" : "it moves " + name;
            case CONNECTED ->
                isToServer(name, inOrder)
                    ? "it uses the server at " + name.replace("tcp:", "port ")
                    : null;
            default -> null;
          };
      if (effect != null && !CACHE.test(name)) {
        return Optional.of(effect);
      }
    }
    return Optional.empty();
  }

  /** False if each try was refused, or the port is its own. */
  private static boolean isToServer(String port, List<Touch> inOrder) {
    Function<Touch.Kind, Integer> count =
        kind -> Collections.frequency(inOrder, new Touch(kind, port));
    return count.apply(Touch.Kind.CONNECTED) > count.apply(Touch.Kind.KNOCKED)
        && count.apply(Touch.Kind.BOUND) + count.apply(Touch.Kind.GIVEN) == 0;
  }

  /** A file that a test has changed, so that the set-up would now find something else. */
  static Optional<String> changedSince(Touches setUp, Touches test) {
    Set<Touch.Kind> reads = Set.of(Touch.Kind.LOOKED, Touch.Kind.READ, Touch.Kind.LISTED);
    return test.all().stream()
        .filter(change -> !CACHE.test(change.name()))
        .filter(change -> change.kind().isChange() && !setUp.all().contains(change))
        .filter(
            change ->
                change.kind() == Touch.Kind.TREE
                    ? setUp.all().stream().anyMatch(change::meets)
                    : reads.stream()
                        .map(kind -> new Touch(kind, change.name()))
                        .anyMatch(read -> setUp.all().contains(read) && change.meets(read)))
        .map(change -> change.name().isEmpty() ? "what cannot be seen" : change.name())
        .findFirst();
  }
}
