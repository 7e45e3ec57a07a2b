package dev.isorun.internal.fork.clone.plan;

import dev.isorun.internal.fork.code.ProjectCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one fork is to be a clone of. Forks with equal plans wait for the same things.
 *
 * @param template the warmest that it has a use for. It gets a colder one if this cannot be built,
 *     or turns out to have read a property that the fork changes
 * @param changedProperties for each of its test classes that sets any, those that it may set
 * @param setUp what it has in common with other forks, or null
 * @param required whether a fresh JVM is an error, rather than only slower
 */
public record ClonePlan(
    TemplateKey template,
    ForkValues values,
    Map<String, Set<String>> changedProperties,
    @Nullable SetUpKey setUp,
    boolean required) {
  /** Whether a template without any warm-up is better for it than none. */
  public boolean needsTemplate() {
    return required || setUp != null;
  }

  /** The same for a job that runs no test, which the first template to be ready will do for. */
  public ClonePlan withoutMockito() {
    TemplateKey.Warmth warmth =
        template.warmth() == TemplateKey.Warmth.MOCKITO
            ? TemplateKey.Warmth.FRAMEWORKS
            : template.warmth();
    return new ClonePlan(template.as(warmth), values, Map.of(), setUp, required);
  }

  /** Why a template whose warm-up has read these properties does not suit the fork. */
  public Optional<String> conflictWith(List<String> readProperties) {
    for (Map.Entry<String, Set<String>> changed : changedProperties.entrySet()) {
      for (String property : readProperties) {
        if (changed.getValue().contains(property)
            || changed.getValue().contains(ProjectCode.ANY_PROPERTY)) {
          return Optional.of(
              "%s may set %s, which the warm-up has read".formatted(changed.getKey(), property));
        }
      }
    }
    return Optional.empty();
  }
}
