package dev.isorun.internal.runner.doctor;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jsig;
import dev.isorun.internal.runner.faststart.FreshStarters;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The JDKs in the usual places, and what forks on each can do. */
final class JdkChecks {
  private static final int OLDEST = 8;

  private JdkChecks() {}

  /** The JDK that runs isorun, and then the others that are installed. */
  static List<Jdk> installed() {
    Map<Path, Jdk> jdks = new LinkedHashMap<>(Map.of(Jdk.current().home(), Jdk.current()));
    for (File home : homes(System.getenv().getOrDefault("JAVA_HOME", ""))) {
      try {
        Jdk jdk = Jdk.at(home.toPath());
        jdks.putIfAbsent(jdk.home(), jdk);
      } catch (UsageException | SetupException | InvalidPathException e) {
        // Only a wrong JAVA_HOME is worth a line, which all() gives it.
      }
    }
    return List.copyOf(jdks.values());
  }

  static List<Check> all() {
    List<Check> checks = new ArrayList<>();
    Set<Path> seen = new HashSet<>();
    seen.add(Jdk.current().home());
    checks.add(describe(Jdk.current(), " (runs isorun)"));
    String named = System.getenv().getOrDefault("JAVA_HOME", "");
    for (File home : homes(named)) {
      try {
        Jdk jdk = Jdk.at(home.toPath());
        if (seen.add(jdk.home())) {
          checks.add(describe(jdk, ""));
        }
      } catch (UsageException | SetupException | InvalidPathException e) {
        if (home.equals(new File(named))) {
          checks.add(Check.of(Check.State.PROBLEM, "JAVA_HOME", String.valueOf(e.getMessage())));
        }
      }
    }
    return checks;
  }

  private static List<File> homes(String named) {
    String user = System.getProperty("user.home");
    List<File> homes = new ArrayList<>(named.isEmpty() ? List.of() : List.of(new File(named)));
    Stream.of(
            "/usr/lib/jvm",
            "/Library/Java/JavaVirtualMachines",
            user + "/.sdkman/candidates/java",
            user + "/.jdks",
            user + "/.gradle/jdks")
        .flatMap(
            parent ->
                Arrays.stream(requireNonNullElse(new File(parent).listFiles(), new File[0]))
                    .sorted())
        .map(
            home ->
                new File(home, "Contents/Home").exists() ? new File(home, "Contents/Home") : home)
        .forEach(homes::add);
    return homes;
  }

  private static Check describe(Jdk jdk, String role) {
    String name = "Java " + jdk.version();
    if (jdk.feature() < OLDEST) {
      return Check.of(Check.State.PROBLEM, name, jdk.home() + "\nForks need Java 8 or later.");
    }
    List<String> notes = new ArrayList<>();
    FreshStarters.objection(jdk)
        .ifPresent(why -> notes.add("No fast-start archive, because " + why + "."));
    if (!Jsig.isUsableIn(jdk)) {
      notes.add("No libjsig that can be preloaded, so --jsig needs another JDK.");
    }
    return new Check(Check.State.FOUND, name, jdk.home() + role, notes);
  }
}
