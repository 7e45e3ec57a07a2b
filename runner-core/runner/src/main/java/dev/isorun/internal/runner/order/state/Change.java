package dev.isorun.internal.runner.order.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value that the culprits leave changed, and the way to put it back.
 *
 * @param place the probe's message that says where the value is
 * @param key of the value, or of a container if this stands for all of its changed entries
 * @param code what to assign; null if the probe is to undo the change that it sees
 */
record Change(
    Message place,
    String key,
    @Nullable String path,
    String before,
    String after,
    @Nullable String detail,
    @Nullable String code) {
  private static final int MOST_ENTRIES_NAMED = 3;

  /** From a {@link ProbeProtocol#CHANGE}. */
  static Change of(Message line) {
    String sizeBefore = line.find("sizeBefore");
    String sizeAfter = line.find("sizeAfter");
    String detail =
        Objects.equals(sizeBefore, sizeAfter)
            ? line.find("detail")
            : "size " + sizeBefore + " -> " + sizeAfter;
    return new Change(
        line,
        line.get("key"),
        line.find("path"),
        line.get("before"),
        line.get("after"),
        detail,
        null);
  }

  /** Stands for these entries of one container together. */
  static Change ofContainer(List<Change> entries) {
    Change first = entries.get(0);
    String path = first.place.get("holderPath");
    String steps =
        entries.stream()
                .limit(MOST_ENTRIES_NAMED)
                .map(entry -> requireNonNull(entry.path).substring(path.length()))
                .collect(Collectors.joining(", "))
            + (entries.size() > MOST_ENTRIES_NAMED ? ", ..." : "");
    return new Change(
        first.place,
        first.unit(),
        path + ".size",
        first.place.get("sizeBefore"),
        first.place.get("sizeAfter"),
        "changed: " + steps,
        null);
  }

  /**
   * The outermost places at which two lists of {@link ProbeProtocol#VALUE} differ.
   *
   * @param clean from a state in which the subject ends as it does alone
   * @param inOneJvm whether that is the start of the same JVM, so that any object can be put back
   */
  static List<Change> between(Stream<Message> clean, Stream<Message> dirty, boolean inOneJvm) {
    Map<String, Message> expected = byKey(clean);
    Map<String, Message> actual = byKey(dirty);
    Map<String, Message> all = new LinkedHashMap<>(actual);
    expected.forEach(all::putIfAbsent);
    Set<String> differing = new HashSet<>();
    List<Change> changes = new ArrayList<>();
    all.forEach(
        (key, place) -> {
          Message old = expected.get(key);
          Message now = actual.get(key);
          String before = old == null ? "absent" : old.get("text");
          String after = now == null ? "absent" : now.get("text");
          boolean comparable = (old != null && now != null) || place.flag("entry");
          if (differing.contains(place.get("parent"))) {
            differing.add(key);
          } else if (!before.equals(after) && comparable) {
            differing.add(key);
            String code =
                old == null
                    ? ProbeProtocol.ABSENT
                    : inOneJvm ? ProbeProtocol.EARLIER : now == null ? null : old.find("code");
            changes.add(
                new Change(
                    place,
                    key,
                    place.find("path"),
                    before,
                    after,
                    null,
                    requireNonNullElse(code, "")));
          }
        });
    return changes;
  }

  private static Map<String, Message> byKey(Stream<Message> values) {
    Map<String, Message> byKey = new LinkedHashMap<>();
    values.forEach(line -> byKey.putIfAbsent(line.get("key"), line));
    return byKey;
  }

  /** False for an object of another JVM, which cannot be carried over. */
  boolean isRestorable() {
    return !"".equals(code);
  }

  /** Changes with one unit are entries of one container. */
  String unit() {
    return requireNonNullElse(place.find("unit"), key);
  }

  /** The static field, or the named setting. */
  String root() {
    return place.get("root");
  }

  ProbeProtocol.Origin origin() {
    return ProbeProtocol.Origin.valueOf(place.get("origin"));
  }

  /** The classes whose code is likely to deal with this value. */
  List<String> classes() {
    String name = place.get("name");
    return Stream.of(
            place.find("owner"),
            place.find("holder"),
            name.startsWith("mock:") ? name.substring("mock:".length()) : null)
        .filter(Objects::nonNull)
        .filter(type -> !type.startsWith("java.util.") && !type.startsWith("["))
        .distinct()
        .toList();
  }

  /** Whether the new value is an object that could be looked into. */
  boolean isToObject() {
    return place.flag("object");
  }

  void addTo(Message job) {
    if (code == null) {
      job.with(ProbeProtocol.UNDO, key);
    } else {
      job.withPairs(ProbeProtocol.ASSIGN, Map.of(key, code));
    }
  }

  Finding.State describe(
      Finding.Confirmation confirmation, @Nullable String changedAt, Secrets secrets) {
    String name = place.get("name");
    boolean secret =
        Secrets.isSecret(name)
            || Secrets.isSecret(requireNonNullElse(path, "").replaceAll("[\"\\]]", ""));
    UnaryOperator<String> shown =
        value -> secret && value.contains("\"") ? Secrets.MASK : secrets.scrub(value);
    return new Finding.State(
        secrets.scrub(name),
        path == null ? null : secrets.scrub(path),
        shown.apply(before),
        shown.apply(after),
        confirmation,
        detail == null ? null : shown.apply(detail),
        changedAt);
  }
}
