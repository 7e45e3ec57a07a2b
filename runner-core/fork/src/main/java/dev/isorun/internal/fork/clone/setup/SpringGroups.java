package dev.isorun.internal.fork.clone.setup;

import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.clone.template.CannotClone;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.clone.template.TemplateBuilder;
import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which test classes of one JVM have the same Spring context, as Spring itself tells. */
final class SpringGroups {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  /** The classes that Spring runs, with a context number unless something must come before it. */
  private final Map<String, Optional<String>> contexts = new HashMap<>();

  /**
   * Asks a clone, which is then thrown away.
   *
   * @param meanwhile is run while the clone works
   */
  SpringGroups(
      Set<String> classes,
      Jvm jvm,
      Template template,
      ProjectCode code,
      TemplateBuilder builder,
      Runnable meanwhile)
      throws CannotClone {
    Message job = new Message(CloneProtocol.GROUP).withAll("class", classes);
    for (Message answer : builder.ask(template, WorkerRequest.of(jvm, job), LIMIT, meanwhile)) {
      // No freeze can come after a constructor, so such a class builds its own context.
      if (answer.type().equals(CloneProtocol.GROUP)
          && answer.all("supertype").stream().noneMatch(code::constructorChangesProperties)) {
        boolean inert = answer.all("supertype").stream().allMatch(code::hasInertInitializer);
        contexts.put(
            answer.get("class"), Optional.ofNullable(inert ? answer.find("context") : null));
      }
    }
  }

  /** Null unless the fork's tests are Spring's, and have a set-up in common with other forks. */
  @Nullable SetUpKey keyOf(CloneRequest demand) {
    List<String> classes = demand.targets().stream().map(SetUpKey::classOf).distinct().toList();
    if (!contexts.keySet().containsAll(classes)
        || classes.stream().map(contexts::get).distinct().count() > 1) {
      return null;
    }
    Optional<String> context = contexts.getOrDefault(classes.get(0), Optional.empty());
    return context.isPresent()
        ? new SetUpKey(
            SetUpKey.withoutSlot(demand.jvm()), CloneProtocol.CONTEXT, context.get(), true)
        : SetUpKey.ofClass(demand, true);
  }
}
