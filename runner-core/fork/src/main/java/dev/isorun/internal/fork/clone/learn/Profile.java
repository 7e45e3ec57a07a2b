package dev.isorun.internal.fork.clone.learn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.plan.LearnedCode;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The code that the forks of one template use, from samples of this run and of earlier ones, and
 * whether it pays to prepare it. It only saves time, so it may be wrong or lost.
 *
 * <p>Names are pending until they are {@linkplain #adopt adopted}. A method's name holds a space.
 */
final class Profile {
  // Milliseconds of CPU time: what a template spends once.
  private static final double TEMPLATE_COST = 400;
  private static final double CLASS_COST = 0.4;

  private static final int MOST_NAMES = 40_000;

  private final Economy economy;
  private final Set<String> adopted = new LinkedHashSet<>();
  private final Set<String> injected = new TreeSet<>();

  /** For each pending name, the number of samples that have it. */
  private final Map<String, Integer> pending = new LinkedHashMap<>();

  private int samples;
  private double adoptedSaving;
  private boolean refused;

  /** Of any run that it has learned from. */
  private long mostForks;

  Profile(Economy economy) {
    this.economy = economy;
  }

  /** Takes a {@link CloneProtocol#USED} message. */
  void add(Message used) {
    samples++;
    injected.addAll(used.all("injected"));
    used.all("class").forEach(this::count);
    used.pairs("methods")
        .forEach(
            (type, methods) -> {
              for (String method : methods.split(" ", -1)) {
                count(type + " " + method);
              }
            });
  }

  private void count(String name) {
    if (!adopted.contains(name) && adopted.size() + pending.size() < MOST_NAMES) {
      pending.merge(name, 1, Integer::sum);
    }
  }

  private static boolean isMethod(String name) {
    return name.indexOf(' ') >= 0;
  }

  boolean isEmpty() {
    return adopted.isEmpty();
  }

  /** What an average fork would save. A name that only one sample has may never come again. */
  private double pendingSaving() {
    double sum = 0;
    for (Map.Entry<String, Integer> name : pending.entrySet()) {
      sum +=
          (name.getValue() - 1)
              * (isMethod(name.getKey()) ? economy.methodSaving() : economy.classSaving());
    }
    return sum / Math.max(1, samples - 1);
  }

  private double costOf(Set<String> names) {
    return names.stream()
        .mapToDouble(name -> isMethod(name) ? economy.methodCost() : CLASS_COST)
        .sum();
  }

  /**
   * Whether so many forks would repay a new template.
   *
   * @param prepared whether the present one has the adopted names
   */
  boolean pays(int forks, boolean prepared) {
    boolean enough = samples >= economy.leastSamples();
    double saving = (enough ? pendingSaving() : 0) + (prepared ? 0 : adoptedSaving);
    return forks * saving
        > TEMPLATE_COST + costOf(pending.keySet()) + (prepared ? 0 : costOf(adopted));
  }

  /**
   * The milliseconds that so many clones of a set-up would save, if that loaded the classes. It
   * loads each once, as a clone would, so there is no further cost.
   *
   * @param prepared whether the present one has the adopted names
   */
  double gainOfSetUp(int forks, boolean prepared) {
    double each = (pendingSaving() + (prepared ? 0 : adoptedSaving)) / economy.classSaving();
    return CLASS_COST
        * (forks * each - classesAmong(pending.keySet()) - (prepared ? 0 : classesAmong(adopted)));
  }

  private static long classesAmong(Set<String> names) {
    return names.stream().filter(name -> !isMethod(name)).count();
  }

  void noteRunOf(int forks) {
    mostForks = Math.max(mostForks, forks);
  }

  /**
   * Whether it stands in for the warm-up that so many forks would get. A shorter warm-up leaves
   * fewer of the test frameworks' methods busy, so the profile of a smaller run lacks them.
   */
  boolean replacesWarmUpFor(int forks) {
    return forks <= mostForks && pays(forks, false);
  }

  /** A test could tell that these classes were loaded ahead, so they never are again. */
  void refuse() {
    refused = true;
  }

  boolean isRefused() {
    return refused;
  }

  /** Returns what a template has to prepare, beyond the names adopted before if it has those. */
  LearnedCode adopt(boolean prepared, boolean jarsOnly) {
    List<String> names = new ArrayList<>(prepared ? Set.of() : adopted);
    names.addAll(pending.keySet());
    adoptedSaving += pendingSaving();
    adopted.addAll(pending.keySet());
    pending.clear();
    samples = 0;
    return new LearnedCode(
        names.stream().filter(name -> !isMethod(name)).toList(),
        names.stream().filter(Profile::isMethod).toList(),
        List.copyOf(injected),
        jarsOnly,
        economy.compiledCodeMs(),
        List.of());
  }

  /**
   * Empty if the file is missing or damaged, or was written for other libraries.
   *
   * @param libraries changes with the JDK and the jars
   */
  static Profile read(Path file, String libraries, Economy economy) {
    Profile profile = new Profile(economy);
    try {
      Message stored = Message.decode(Files.readString(file, ISO_8859_1).strip());
      if (stored.get("libraries").equals(libraries)) {
        profile.mostForks = stored.number("forks");
        profile.adoptedSaving = stored.number("saving");
        profile.refused = stored.flag("refused");
        profile.adopted.addAll(stored.all("name"));
        profile.injected.addAll(stored.all("injected"));
      }
    } catch (IOException | IllegalArgumentException e) {
      // This run learns it again.
    }
    return profile;
  }

  /** Adopts what is pending. */
  void write(Path file, String libraries) throws IOException {
    adopt(true, false);
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.write(
        file,
        new Message("profile")
            .with("libraries", libraries)
            .with("saving", Math.round(adoptedSaving))
            .with("refused", refused)
            .with("forks", mostForks)
            .withAll("injected", injected)
            .withAll("name", adopted)
            .encode());
  }
}
