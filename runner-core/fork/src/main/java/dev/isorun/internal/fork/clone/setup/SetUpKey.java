package dev.isorun.internal.fork.clone.setup;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a set-up that forks can share.
 *
 * @param jvm theirs, without the variable that names the slot
 * @param scope {@link CloneProtocol#CLASS} or {@link CloneProtocol#CONTEXT}
 * @param name the class's unique id, or the context's number
 * @param spring whether it includes a Spring context
 */
public record SetUpKey(Jvm jvm, String scope, String name, boolean spring) {
  public static final String SLOT = "ISORUN_SLOT";

  static Jvm withoutSlot(Jvm jvm) {
    Environment environment = jvm.environment();
    Map<String, @Nullable String> variables = new TreeMap<>(environment.variables());
    variables.remove(SLOT);
    return new Jvm(
        jvm.jdk(),
        jvm.wrapper(),
        jvm.args(),
        jvm.classPath(),
        jvm.systemProperties(),
        jvm.junitParameters(),
        new Environment(environment.directory(), variables, environment.clear()));
  }

  /**
   * The class that a target's test is declared in, which may be nested in the one that was scanned.
   */
  public static String classOf(Target target) {
    return requireNonNullElse(target.test().className(), target.scanClass());
  }

  /** Null if the fork runs more, or less, than one whole method of Jupiter, JUnit 4 or TestNG. */
  public static @Nullable SetUpKey ofClass(CloneRequest demand, boolean spring) {
    Target target = demand.targets().get(0);
    String uniqueId = requireNonNullElse(target.test().uniqueId(), "");
    if (demand.targets().size() > 1
        || target.range() != null
        || uniqueId.contains("class-template:")) {
      return null;
    }
    String name =
        switch (target.test().engine()) {
          case "junit-jupiter" -> uniqueId.substring(0, uniqueId.lastIndexOf("/["));
          case "junit-vintage" -> target.scanClass();
          // After an @ come its place in the suite and its instance.
          case "testng" -> classOf(target) + uniqueId.replaceFirst("^[^@]*", "");
          default -> null;
        };
    return name == null
        ? null
        : new SetUpKey(withoutSlot(demand.jvm()), CloneProtocol.CLASS, name, spring);
  }
}
