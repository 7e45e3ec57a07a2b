package dev.isorun.internal.fork.model;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a fork needs of the machine. A null field is unset: the value from the lower-priority
 * settings applies.
 *
 * @param gpus for each process
 * @param resources how much of each named resource
 * @param exclusive whether nothing else may run meanwhile
 * @param slots how many it keeps busy, where that is more than one for each of its processes
 */
public record Needs(
    @Nullable RankNeeds ranks,
    @Nullable Integer gpus,
    Map<String, Integer> resources,
    @Nullable Boolean exclusive,
    @Nullable GpuVisibility gpuVisibility,
    int slots) {
  public static final Needs NONE = new Needs(null, null, Map.of(), null);

  private static final Pattern AMOUNT = Pattern.compile("([^=,\\s]+)(?:=([1-9]\\d{0,8}))?");

  public Needs(
      @Nullable RankNeeds ranks,
      @Nullable Integer gpus,
      Map<String, Integer> resources,
      @Nullable Boolean exclusive) {
    this(ranks, gpus, resources, exclusive, null, 1);
  }

  public static Needs of(GpuVisibility visibility) {
    return new Needs(null, null, Map.of(), null, visibility, 1);
  }

  /** These needs, overridden by what {@code later} sets. */
  public Needs then(Needs later) {
    if (later.equals(NONE)) {
      return this;
    }
    Map<String, Integer> merged = new TreeMap<>(resources);
    merged.putAll(later.resources);
    return new Needs(
        later.ranks != null ? later.ranks : ranks,
        later.gpus != null ? later.gpus : gpus,
        merged,
        later.exclusive != null ? later.exclusive : exclusive,
        later.gpuVisibility != null ? later.gpuVisibility : gpuVisibility,
        Math.max(slots, later.slots));
  }

  /**
   * What one JVM needs to run both these tests and the others in turn. Both must have the same
   * ranks.
   */
  public Needs and(Needs other) {
    if (equals(other)) {
      return this;
    }
    Map<String, Integer> most = new TreeMap<>(resources);
    other.resources.forEach((name, amount) -> most.merge(name, amount, Math::max));
    return new Needs(
        ranks,
        Math.max(gpusEach(), other.gpusEach()),
        most,
        Boolean.TRUE.equals(exclusive) || Boolean.TRUE.equals(other.exclusive),
        gpuVisibility,
        Math.max(slots, other.slots));
  }

  public int gpusEach() {
    return requireNonNullElse(gpus, 0);
  }

  /** Parses a resource and its amount: {@code name=2}, or {@code name} for an amount of one. */
  public static Map.Entry<String, Integer> amount(String text) {
    Matcher parts = AMOUNT.matcher(text);
    if (!parts.matches()) {
      throw new UsageException(
          "'" + text + "' is not a resource: write a name, or name=2 with a count from 1 up");
    }
    return Map.entry(parts.group(1), Integer.valueOf(requireNonNullElse(parts.group(2), "1")));
  }

  public static Needs of(RankNeeds ranks) {
    return new Needs(ranks, null, Map.of(), null);
  }

  /** Whether forks with these needs can keep each other waiting. */
  public boolean holdsAnything() {
    return gpusEach() > 0 || !resources.isEmpty() || Boolean.TRUE.equals(exclusive);
  }
}
