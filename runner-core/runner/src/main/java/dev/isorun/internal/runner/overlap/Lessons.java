package dev.isorun.internal.runner.overlap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What is known of each fork's {@link Reach}, from this run and earlier ones. It only saves waits
 * and second attempts, so it may be wrong or lost. Thread-safe.
 */
final class Lessons {
  private static final int MOST_FORKS = 100_000;
  private static final int MOST_TOUCHES = 16;

  private final Path file;

  /** By the forks' ids; the longest unused come first. */
  private final Map<String, Set<Touch>> byFork = new LinkedHashMap<>();

  /** A fork that has never run is likely to do what the last of its class did. */
  private final Map<String, Set<Touch>> byClass = new HashMap<>();

  private final Set<String> contended = new HashSet<>();
  private boolean changed;

  Lessons(Path file) {
    this.file = file;
    try {
      for (String line : Files.readAllLines(file, ISO_8859_1)) {
        Message fork = Message.decode(line);
        Set<Touch> touches =
            fork.all("touch").stream().map(Touch::parse).collect(Collectors.toSet());
        byFork.put(fork.get("id"), touches);
        touches.forEach(touch -> contended.add(touch.name()));
      }
    } catch (IOException | RuntimeException e) {
      // This run learns it again.
    }
  }

  synchronized boolean isEmpty() {
    return contended.isEmpty();
  }

  synchronized Set<Touch> of(Party party) {
    return byFork.getOrDefault(party.id(), byClass.getOrDefault(party.testClass(), Set.of()));
  }

  /** A fork that still runs has met another at this touch. */
  synchronized void met(Party party, Touch touch) {
    contended.add(touch.name());
    if (!byFork.containsKey(party.id())) {
      byClass.put(party.testClass(), limited(Stream.concat(of(party).stream(), Stream.of(touch))));
    }
  }

  /**
   * Takes what an attempt has touched.
   *
   * @param whole whether it ran to its end, so that what it has not touched can be forgotten
   */
  synchronized void learn(Party party, Touches touched, boolean whole) {
    Set<Touch> expected = of(party);
    contended.addAll(touched.names(Touch.Kind.SETTING_LATE));
    Stream<Touch> seen =
        touched.all().stream()
            .filter(touch -> touch.kind().isShared() || touch.kind() == Touch.Kind.SETTING_LATE)
            .filter(touch -> contended.contains(touch.name()));
    Stream<Touch> kept = expected.stream().filter(touch -> !whole || isStillSet(touch, touched));
    Set<Touch> touches = limited(Stream.concat(seen, kept));
    Set<Touch> earlier = byFork.remove(party.id());
    if (!touches.isEmpty()) {
      byFork.put(party.id(), touches);
    }
    if (earlier == null) {
      byClass.put(party.testClass(), touches);
    }
    changed |= !touches.equals(requireNonNullElse(earlier, Set.of()));
  }

  /** A colder start sets it in time, and shows only that it is still set. */
  private static boolean isStillSet(Touch expected, Touches touched) {
    String all = Touch.PROPERTY + Touch.ALL;
    // A fresh JVM does not show System.setProperties. In Java 8 it only says that it has read all.
    boolean unseen =
        expected.name().equals(all)
            || expected.name().equals(Touch.PRELOADED)
            || touched.has(Touch.Kind.SETTING_READ, all);
    return expected.kind() == Touch.Kind.SETTING_LATE
        && (unseen || touched.has(Touch.Kind.SETTING_SET, expected.name()));
  }

  /** Changes come first, since they are what others have to wait for. */
  private static Set<Touch> limited(Stream<Touch> touches) {
    return touches
        .distinct()
        .sorted(Comparator.comparing(Lessons::onlyObserves).thenComparing(Touch::name))
        .limit(MOST_TOUCHES)
        .collect(Collectors.toUnmodifiableSet());
  }

  private static boolean onlyObserves(Touch touch) {
    return touch.kind().isShared() && !touch.kind().isChange();
  }

  /** Leaves out what no fork changes any more. */
  synchronized void save() {
    if (!changed) {
      return;
    }
    Set<String> stillChanged =
        byFork.values().stream()
            .flatMap(Set::stream)
            .filter(touch -> !onlyObserves(touch))
            .map(Touch::name)
            .collect(Collectors.toSet());
    int skipped = Math.max(0, byFork.size() - MOST_FORKS);
    try {
      AtomicFile.write(
          file,
          out -> {
            for (String id : byFork.keySet().stream().skip(skipped).toList()) {
              List<String> touches =
                  requireNonNull(byFork.get(id)).stream()
                      .filter(touch -> stillChanged.contains(touch.name()))
                      .map(Touch::encode)
                      .toList();
              if (!touches.isEmpty()) {
                out.write(new Message("fork").with("id", id).withAll("touch", touches).encode());
              }
            }
          });
    } catch (IOException e) {
      // The next run then learns it again.
    }
  }
}
