package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jsig;
import dev.isorun.internal.runner.faststart.FreshStarters;
import dev.isorun.internal.worker.support.InstalledJdks;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JDKs in the usual places, and what forks on each can do. */
final class JdkChecks {
  private static final int OLDEST = 8;

  private JdkChecks() {}

  /** The JDK that runs isorun, and then the others that are installed. */
  static List<Jdk> installed() {
    Map<Path, Jdk> jdks = new LinkedHashMap<>(Map.of(Jdk.current().home(), Jdk.current()));
    List<File> homes = new ArrayList<>(InstalledJdks.candidates());
    homes.add(0, new File(System.getenv().getOrDefault("JAVA_HOME", "")));
    for (File home : homes) {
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
    installed().forEach(jdk -> checks.add(describe(jdk, checks.isEmpty() ? " (runs isorun)" : "")));
    try {
      String named = System.getenv().getOrDefault("JAVA_HOME", "");
      if (!named.isEmpty()) {
        Jdk.at(Path.of(named));
      }
    } catch (UsageException | SetupException | InvalidPathException e) {
      checks.add(Check.of(Check.State.PROBLEM, "JAVA_HOME", String.valueOf(e.getMessage())));
    }
    return checks;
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
