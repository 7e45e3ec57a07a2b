package dev.isorun.internal.runner.order.foreign;

import dev.isorun.internal.runner.results.Secrets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How the JVM of a run made elsewhere differs from the one that forks get here. */
public final class JvmDifferences {
  private static final int MOST_SHOWN = 20;

  /** Paths and names that differ between any two machines, and what repeats the JDK's version. */
  private static final Pattern NOISE =
      Pattern.compile(
          "(?i).*(path|dir|directory|home)|localRepository|user\\.name|os\\.version|jdk\\.debug"
              + "|(surefire|maven|env|library|classworlds|guice|style|stdin|stdout|stderr|awt|java\\.awt)\\..*"
              + "|sun\\.(?!jnu\\.encoding).*|java\\.(vm|runtime|specification|class|vendor|version|ext|endorsed)\\..*");

  private JvmDifferences() {}

  /** One line for each property that matters and differs. {@code here} is empty if unknown. */
  public static List<String> between(ForeignRun run, Map<String, String> here) {
    if (here.isEmpty()) {
      return List.of("that JVM could not be compared with this one");
    }
    List<String> lines = new ArrayList<>();
    Secrets secrets = Secrets.of(run.properties(), List.of());
    Map<String, @Nullable String> shownThere = Secrets.maskEnv(run.properties());
    Map<String, @Nullable String> shownHere = Secrets.maskEnv(here);
    run.properties()
        .forEach(
            (name, value) -> {
              // The JVM sets its zone only once someone has asked for it.
              String own =
                  name.equals("user.timezone") && here.getOrDefault(name, "").isEmpty()
                      ? TimeZone.getDefault().getID()
                      : here.get(name);
              if (!NOISE.matcher(name).matches()
                  && !value.equals(own)
                  && !(value.isEmpty() && name.startsWith("user."))) {
                String shown =
                    own == null
                        ? "unset"
                        : Objects.equals(own, here.get(name)) ? shownHere.get(name) : own;
                lines.add(
                    secrets.scrub(
                        "%s   %s there, %s here".formatted(name, shownThere.get(name), shown)));
              }
            });
    lines.sort(Comparator.comparing(line -> !line.startsWith("java.")));
    if (lines.size() > MOST_SHOWN) {
      int more = lines.size() - MOST_SHOWN;
      lines.subList(MOST_SHOWN, lines.size()).clear();
      lines.add("and " + more + " more properties");
    }
    return lines.isEmpty()
        ? List.of("its JDK and properties, as far as they are known, are the same as here")
        : lines;
  }
}
