package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits a fork's JVM into what its template must have had from the start, and the rest. */
public final class TemplateJvm {
  /** The variables that the loader, libc or the JVM read as a process starts. */
  private static final Pattern READ_AT_START =
      Pattern.compile(
          "(LD|MALLOC|GLIBC|LC|JAVA|_JAVA|JDK)_.*|LANG|LANGUAGE|LOCPATH|NLSPATH|GCONV_PATH|TZ|TZDIR"
              + "|HOME|PATH|CLASSPATH|TMPDIR|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS");

  /** Properties with this prefix are isorun's own messages to one fork. */
  private static final String OWN_PROPERTIES = "isorun.";

  private TemplateJvm() {}

  /**
   * The JVM to start the template in. Forks with equal results can share a template.
   *
   * @param fixed accepts the names of further variables that a clone cannot change
   */
  public static Jvm of(Jvm fork, Predicate<String> fixed) {
    Environment environment = fork.environment();
    Map<String, @Nullable String> variables = new TreeMap<>(environment.variables());
    variables
        .keySet()
        .removeIf(name -> !fixed.test(name) && !READ_AT_START.matcher(name).matches());
    Map<String, String> properties = new LinkedHashMap<>(fork.systemProperties());
    properties.keySet().removeIf(name -> name.startsWith(OWN_PROPERTIES));
    return new Jvm(
        fork.jdk(),
        fork.wrapper(),
        fork.args(),
        fork.classPath(),
        properties,
        Map.of(),
        new Environment(environment.directory(), variables, environment.clear()));
  }

  /** What a clone does to its environment: NAME=VALUE sets a variable, and NAME unsets it. */
  static List<String> changes(Jvm fork) {
    List<String> changes = new ArrayList<>();
    fork.environment()
        .variables()
        .forEach(
            (name, value) ->
                changes.add(
                    value == null
                        ? name
                        : NativeText.check(name + "=" + value, "the variable " + name)));
    return changes;
  }
}
