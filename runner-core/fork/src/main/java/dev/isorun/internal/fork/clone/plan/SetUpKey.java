package dev.isorun.internal.fork.clone.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a set-up that forks can share.
 *
 * @param jvm theirs, for any slot
 * @param scope {@link CloneProtocol#CLASS}, {@link CloneProtocol#CONTEXT} or {@link
 *     CloneProtocol#CLASSES}
 * @param name the unique id of the class, the name of the context, or a line with each class's
 *     unique id
 * @param testClass the class, or one of those that use the context
 * @param application whether it starts one, as with Spring, Quarkus or Micronaut
 * @param loadsContext whether isorun has to ask Spring for the context, which is known to be next
 */
public record SetUpKey(
    Jvm jvm,
    String scope,
    String name,
    String testClass,
    boolean application,
    boolean loadsContext) {
  /** Null if the fork runs more, or less, than one whole method of Jupiter, JUnit 4 or TestNG. */
  static @Nullable SetUpKey ofClass(CloneRequest fork, boolean application) {
    Target target = fork.targets().get(0);
    String uniqueId = requireNonNullElse(target.test().uniqueId(), "");
    if (fork.targets().size() > 1
        || target.range() != null
        || uniqueId.contains("class-template:")) {
      return null;
    }
    String testClass = fork.declaringClasses().get(0);
    String name =
        switch (target.test().engine()) {
          case "junit-jupiter" -> uniqueId.substring(0, uniqueId.lastIndexOf("/["));
          case "junit-vintage" -> target.scanClass();
          // After an @ come its place in the suite and its instance.
          case "testng" -> testClass + uniqueId.replaceFirst("^[^@]*", "");
          default -> null;
        };
    return name == null
        ? null
        : new SetUpKey(
            fork.jvm(),
            CloneProtocol.CLASS,
            name,
            testClass,
            application,
            application && target.test().engine().equals("junit-vintage"));
  }

  /** The application that these forks of one JVM have in common. Null for a single class. */
  static @Nullable SetUpKey ofQuarkus(List<CloneRequest> forks) {
    SortedSet<String> classes = new TreeSet<>();
    forks.forEach(fork -> classes.add(outermostClassOf(fork.targets().get(0))));
    return classes.size() < 2
        ? null
        : new SetUpKey(
            forks.get(0).jvm(),
            CloneProtocol.CLASSES,
            String.join("\n", classes),
            forks.stream()
                .flatMap(fork -> fork.classes().stream())
                .sorted()
                .findFirst()
                .orElseThrow(),
            true,
            false);
  }

  /** Whether the fork runs only whole methods of Jupiter, within one plain class. */
  static boolean isWithinOneClass(CloneRequest fork) {
    return fork.engines().equals(Set.of("junit-jupiter"))
        && fork.targets().stream()
            .allMatch(target -> target.range() == null && !target.isInClassTemplate())
        && fork.targets().stream().map(SetUpKey::outermostClassOf).distinct().count() == 1;
  }

  private static String outermostClassOf(Target target) {
    return requireNonNull(target.test().uniqueId()).replaceFirst("^([^/]*/[^/]*).*", "$1");
  }

  /** The unique ids of the classes, in the scope {@link CloneProtocol#CLASSES}. */
  public List<String> members() {
    return scope.equals(CloneProtocol.CLASSES) ? name.lines().toList() : List.of();
  }

  @Override
  public String toString() {
    return (application ? "the application of " : "the set-up of ") + testClass;
  }
}
