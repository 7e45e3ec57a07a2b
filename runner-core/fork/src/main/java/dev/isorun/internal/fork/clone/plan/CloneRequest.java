package dev.isorun.internal.fork.clone.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.model.Target;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One fork of tests, as far as that bears on the template that it can be a clone of.
 *
 * @param jvm with each {@link SlotPlaceholder} left in, since the fork has no slot yet
 * @param required whether a fresh JVM is an error, rather than only slower
 * @param mayJoinClass whether it may share a JVM with the rest of its class, if it starts an
 *     application that cannot be copied
 * @param place that of its first test, in the order in which the build would run the tests
 */
public record CloneRequest(
    Jvm jvm,
    List<Target> targets,
    boolean required,
    Sharing sharing,
    boolean mayJoinClass,
    int place) {
  public CloneRequest(Jvm jvm, List<Target> targets, boolean required, Sharing sharing) {
    this(jvm, targets, required, sharing, false, 0);
  }

  /** Which set-up the fork may take over from an earlier one, instead of running it again. */
  public enum Sharing {
    NOTHING,
    APPLICATIONS,
    /** Its class's, which an earlier fork has shown to be slow. Nobody has asked for that. */
    SLOW_SETUP,
    ANY_SETUP
  }

  public Set<String> classes() {
    return targets.stream().map(Target::scanClass).collect(Collectors.toSet());
  }

  /** The classes that its tests are declared in, which may be nested in the scanned ones. */
  public List<String> declaringClasses() {
    return targets.stream()
        .map(target -> requireNonNullElse(target.test().className(), target.scanClass()))
        .distinct()
        .toList();
  }

  public Set<String> engines() {
    return targets.stream().map(target -> target.test().engine()).collect(Collectors.toSet());
  }
}
