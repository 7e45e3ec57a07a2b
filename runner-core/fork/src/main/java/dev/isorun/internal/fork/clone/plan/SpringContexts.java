package dev.isorun.internal.fork.clone.plan;

import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which test classes of one JVM have the same Spring context, as Spring itself has told. */
final class SpringContexts {
  private final Set<String> asked = new HashSet<>();

  /**
   * The classes that Spring runs. Each has the first class that shares its context, unless
   * something must come before that context.
   */
  private final Map<String, Optional<String>> contexts = new HashMap<>();

  /** Those whose context comes straight after their set-up, but for an inert constructor. */
  private final Set<String> withPlainInstances = new HashSet<>();

  boolean runs(CloneRequest fork) {
    return contexts.keySet().containsAll(fork.declaringClasses());
  }

  boolean knows(Collection<String> classes) {
    return asked.containsAll(classes);
  }

  /** {@code answers} are the events of a {@link CloneProtocol#GROUP} request for these classes. */
  void add(Set<String> classes, List<Message> answers, ProjectCode code) {
    asked.addAll(classes);
    Map<String, String> firstByNumber = new HashMap<>();
    for (Message answer : answers) {
      if (answer.type().equals(CloneProtocol.GROUP)) {
        List<String> hierarchy = answer.all("supertype");
        boolean plain =
            answer.flag("plainInstances")
                && hierarchy.stream().allMatch(code::hasInertConstructors);
        if (plain) {
          withPlainInstances.add(answer.get("class"));
        }
        boolean inert = plain && hierarchy.stream().allMatch(code::hasInertInitializer);
        contexts.put(
            answer.get("class"),
            Optional.ofNullable(inert ? answer.find("context") : null)
                .map(number -> firstByNumber.computeIfAbsent(number, n -> answer.get("class"))));
      }
    }
  }

  /** Null unless the fork's tests are Spring's, and all have the same set-up. */
  @Nullable SetUpKey keyOf(CloneRequest fork) {
    List<String> classes = fork.declaringClasses();
    if (!contexts.keySet().containsAll(classes)
        || classes.stream().map(contexts::get).distinct().count() > 1) {
      return null;
    }
    String first = contexts.getOrDefault(classes.get(0), Optional.empty()).orElse(null);
    if (first != null) {
      return new SetUpKey(fork.jvm(), CloneProtocol.CONTEXT, first, first, true, true);
    }
    // Only Jupiter can be frozen once it has made an instance.
    return fork.engines().contains("junit-jupiter") || withPlainInstances.containsAll(classes)
        ? SetUpKey.ofClass(fork, true)
        : null;
  }
}
