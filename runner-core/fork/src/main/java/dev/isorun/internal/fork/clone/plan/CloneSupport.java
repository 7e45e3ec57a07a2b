package dev.isorun.internal.fork.clone.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.os.BundledLibrary;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which machines, JDKs and options allow cloning. */
public final class CloneSupport {
  public static final BundledLibrary LIBRARY = new BundledLibrary("clone", "cloning");

  private static final List<Integer> TESTED_JDKS = List.of(8, 11, 17, 21, 25);

  private static final Pattern DEBUGGER = Pattern.compile("-(agentlib:|Xrun)jdwp.*");
  private static final Pattern OWN_LOG_FILE =
      Pattern.compile("-Xloggc:.*|-Xlog:[^:]*:(?!stdout|stderr|:).+");
  private static final Pattern UNTESTED =
      Pattern.compile(
          "-XX:\\+Use(ZGC|ConcMarkSweepGC|EpsilonGC|LargePages|HugeTLBFS|SHM|JVMCICompiler)"
              + "|-XX:(AllocateHeapAt|StartFlightRecording|ArchiveClassesAtExit|AOTMode|AOTCacheOutput).*"
              + "|-Djava\\.(system\\.class\\.loader=|security\\.manager(?!=(dis)?allow)).*");

  /** An agent runs in the template, and a file of options may name one. */
  private static final Pattern MAY_RUN_UNKNOWN_CODE =
      Pattern.compile("-(javaagent:|agentlib:|agentpath:|Xrun).*|@.*|-XX:(Flags|VMOptionsFile)=.*");

  private static final Pattern KNOWN_AGENT =
      Pattern.compile(
          "-javaagent:([^=]*/)?(org\\.jacoco\\.agent|jacocoagent|mockito-core|byte-buddy-agent)[^=/]*(=.*)?");

  private static final Pattern VERBOSE_LOGGING =
      Pattern.compile(
          "(?m)^\\s*(config\\s*=|(org\\.junit[\\w.]*|org)?\\.level\\s*=\\s*(ALL|FINE|CONFIG))");

  private CloneSupport() {}

  /** Why no fork on this JDK can be a clone. The text completes "because ...". */
  public static Optional<String> objection(Jdk jdk) {
    Optional<String> lack = LIBRARY.objection();
    if (lack.isPresent()) {
      return lack;
    }
    if (!jdk.isHotSpot() || Files.exists(jdk.home().resolve("lib/libjvmcicompiler.so"))) {
      return Optional.of(jdk.home() + " is not a standard HotSpot JVM; name one with --java");
    }
    return Optional.empty();
  }

  /** Whether a template may compile methods that have not run. On Arm that is unmeasured. */
  public static boolean compilesAhead(Jdk jdk) {
    return isTested(jdk) && jdk.feature() >= 17 && System.getProperty("os.arch").equals("amd64");
  }

  /** Any other JDK is cloned only after a trial. */
  public static boolean isTested(Jdk jdk) {
    return TESTED_JDKS.contains(jdk.feature());
  }

  /**
   * Fails if this JVM cannot be cloned. Unknown agents are accepted only if clones are required.
   */
  public static void check(Jvm jvm, boolean required) throws CannotClone {
    Optional<String> objection = objection(jvm.jdk());
    if (objection.isPresent()) {
      throw new CannotClone(objection.get());
    }
    if (!jvm.wrapper().isEmpty()) {
      throw new CannotClone("the wrapper " + jvm.wrapper().get(0) + " has to start each JVM");
    }
    for (String option : jvm.options()) {
      // Only up to the "=", since an agent's arguments may hold a secret.
      String name = option.replaceFirst("(?s)=.*", "");
      if (DEBUGGER.matcher(option).matches()) {
        throw new CannotClone("a debugger needs a fresh JVM");
      }
      if (OWN_LOG_FILE.matcher(option).matches()) {
        throw new CannotClone("a JVM names and rotates its own log file as it starts");
      }
      if (UNTESTED.matcher(option).matches()) {
        throw new CannotClone("cloning does not work with " + name + "; leave that option out");
      }
      if (!required
          && MAY_RUN_UNKNOWN_CODE.matcher(option).matches()
          && !KNOWN_AGENT.matcher(option).matches()) {
        throw new CannotClone(
            name + " may not survive cloning; leave it out, or try --start clone");
      }
    }
    String preloaded = requireNonNullElse(jvm.environment().get("LD_PRELOAD"), "");
    if (!required && !preloaded.matches("([^: ]*/libjsig\\.so)?")) {
      throw new CannotClone("LD_PRELOAD may not survive cloning; unset it, or try --start clone");
    }
  }

  /** Why JUnit, which logs through java.util.logging, would reach the project's code. */
  public static Optional<String> loggingObjection(Jvm jvm) {
    for (String name : List.of("java.util.logging.manager", "java.util.logging.config.class")) {
      if (property(jvm, name) != null) {
        return Optional.of("warming JUnit would run the class that " + name + " names");
      }
    }
    String file = property(jvm, "java.util.logging.config.file");
    try {
      if (file != null
          && VERBOSE_LOGGING
              .matcher(
                  Files.readString(
                      jvm.environment().directory().resolve(file), StandardCharsets.ISO_8859_1))
              .find()) {
        return Optional.of("warming JUnit would log to the handlers in " + file);
      }
    } catch (IOException | InvalidPathException e) {
      // The JDK ignores a file that it cannot read, too.
    }
    return Optional.empty();
  }

  /** The value that the build or an option gives a system property. */
  public static @Nullable String property(Jvm jvm, String name) {
    String prefix = "-D" + name + "=";
    String value = null;
    for (String option : jvm.options()) {
      value = option.startsWith(prefix) ? option.substring(prefix.length()) : value;
    }
    return jvm.systemProperties().getOrDefault(name, value);
  }
}
