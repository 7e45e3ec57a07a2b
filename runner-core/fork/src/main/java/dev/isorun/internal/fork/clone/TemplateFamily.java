package dev.isorun.internal.fork.clone;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.clone.template.CannotClone;
import dev.isorun.internal.fork.clone.template.CloneSupport;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.clone.template.TemplateBuilder;
import dev.isorun.internal.fork.clone.template.WarmUp;
import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.worker.TestApi;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The warm templates of one JVM, and the choice among them for each fork. Thread-safe.
 *
 * <p>A fork gets the warmest template that it has a use for, unless its code changes a property
 * that this template has already read.
 */
public final class TemplateFamily {
  /** A template costs about as much as two fresh JVMs. */
  private static final int FORKS_TO_REPAY = 3;

  private static final int MOCKITO_FORKS_TO_REPAY = 2;
  private static final int MOST_LOSSES = 2;
  private static final int MOST_INSTRUMENTED = 3000;
  private static final String JUPITER = "junit-jupiter";
  private static final Set<String> WARMED_ENGINES = Set.of(JUPITER, "junit-vintage", "testng");

  /** For each of isorun's engines, the one whose samples warm most of its code. */
  private static final Map<String, String> OWN_ENGINES =
      Map.of(TestApi.ENGINE, JUPITER, "isorun-junit4", "junit-vintage");

  private final Jvm jvm;
  private final ProjectCode code;
  private final TemplateBuilder builder;
  private final Consumer<String> explain;
  private final @Nullable CannotClone loggingObjection;
  private final boolean hasSpringTest;
  private final Slot bare = new Slot();
  private final Slot frameworks = new Slot();
  private final Slot mockito = new Slot();
  private final Set<String> engines = new TreeSet<>();

  /** The number of known forks of each test class. */
  private final Map<String, Integer> forksByClass = new HashMap<>();

  private int announced;
  private int asked;
  private int mockitoForks;
  private boolean planned;

  /** Holds one template, and builds it again if it was ended. */
  private final class Slot {
    private @Nullable Template template;
    private @Nullable CannotClone failure;
    private int losses;

    synchronized Template get(Supplier<WarmUp> warmUp, @Nullable Template parent)
        throws CannotClone {
      if (template != null && template.wasLost()) {
        explain.accept("the template for " + template + " was lost");
        failure = ++losses > MOST_LOSSES ? new CannotClone("its templates keep ending") : null;
        template = null;
      }
      if (failure == null && (template == null || !template.isUsable())) {
        try {
          template = builder.build(jvm, warmUp.get(), parent);
        } catch (CannotClone e) {
          failure = e;
        }
      }
      if (failure != null) {
        throw failure;
      }
      return requireNonNull(template);
    }
  }

  TemplateFamily(Jvm jvm, ProjectCode code, TemplateBuilder builder, Consumer<String> explain) {
    this.jvm = jvm;
    this.code = code;
    this.builder = builder;
    this.explain = explain;
    this.hasSpringTest = hasJar("spring-test");
    this.loggingObjection = CloneSupport.loggingObjection(jvm).map(CannotClone::new).orElse(null);
  }

  public Jvm jvm() {
    return jvm;
  }

  /** Announces forks of which nothing more is known. */
  public synchronized void expect(int forks) {
    announced += forks;
  }

  public synchronized void expect(CloneRequest demand) {
    announced++;
    planned = true;
    note(demand);
  }

  private void note(CloneRequest demand) {
    for (String engine : demand.engines()) {
      String warmed = OWN_ENGINES.getOrDefault(engine, engine);
      if (WARMED_ENGINES.contains(warmed)) {
        engines.add(warmed);
      }
    }
    demand.classes().forEach(name -> forksByClass.merge(name, 1, Integer::sum));
  }

  /** Whether enough forks are known for a template to pay. */
  synchronized boolean pays() {
    return forks() >= FORKS_TO_REPAY;
  }

  private synchronized int forks() {
    return Math.max(announced, asked);
  }

  /** Counts a fork that is about to start. */
  synchronized void count(CloneRequest demand) {
    asked++;
    if (!planned) {
      note(demand);
    }
  }

  /**
   * The template for this fork, which may first have to be built.
   *
   * @param evenBare whether a template without any warm-up is better than none
   */
  Template choose(CloneRequest demand, boolean evenBare) throws CannotClone {
    Template warm;
    try {
      warm = withFrameworks(demand);
    } catch (CannotClone e) {
      if (!evenBare) {
        throw e;
      }
      explain.accept("some clones start without a warm-up, because " + e.reason());
      return bare.get(() -> WarmUp.NONE, null);
    }
    if (demand.classes().stream().noneMatch(this::usesMockito) || !mockitoPays()) {
      return warm;
    }
    try {
      return checkProperties(mockito.get(this::mockitoWarmUp, warm), demand);
    } catch (CannotClone e) {
      explain.accept("some clones start Mockito themselves, because " + e.reason());
      return warm;
    }
  }

  /** Builds the template for this fork ahead of its start. */
  public void prepare(CloneRequest demand) {
    try {
      choose(demand, true);
    } catch (CannotClone e) {
      // The fork is told the same when it starts.
    }
  }

  /** A template for a job that runs no test. */
  public Template forHelper() throws CannotClone {
    try {
      return frameworks();
    } catch (CannotClone e) {
      return bare.get(() -> WarmUp.NONE, null);
    }
  }

  public ProjectCode code() {
    return code;
  }

  public boolean usesSpring(CloneRequest demand) {
    return hasSpringTest
        && demand.classes().stream()
            .allMatch(name -> code.usageOf(name).has(ProjectCode.Feature.SPRING_TEST));
  }

  private Template withFrameworks(CloneRequest demand) throws CannotClone {
    for (String engine : demand.engines()) {
      if (!WARMED_ENGINES.contains(engine) && !engine.startsWith(TestApi.ENGINE)) {
        throw new CannotClone("isorun cannot warm up the engine " + engine);
      }
    }
    return checkProperties(frameworks(), demand);
  }

  private Template frameworks() throws CannotClone {
    if (loggingObjection != null) {
      throw loggingObjection;
    }
    return frameworks.get(this::frameworksWarmUp, null);
  }

  private Template checkProperties(Template template, CloneRequest demand) throws CannotClone {
    for (String testClass : demand.classes()) {
      for (String property : template.greeting().all("property")) {
        Set<String> changed = code.usageOf(testClass).changedProperties();
        if (changed.contains(property) || changed.contains(ProjectCode.ANY_PROPERTY)) {
          throw new CannotClone.ThisFork(
              "%s may set %s, which the warm-up of %s has read"
                  .formatted(testClass, property, template));
        }
      }
    }
    return template;
  }

  /** Spring Boot starts Mockito for every test, to reset mock beans. */
  private boolean usesMockito(String testClass) {
    ProjectCode.Usage usage = code.usageOf(testClass);
    return usage.has(ProjectCode.Feature.MOCKITO)
        || (usage.has(ProjectCode.Feature.SPRING_TEST) && hasJar("mockito-core"));
  }

  private boolean hasJar(String name) {
    return Stream.concat(jvm.classPath().stream().map(Path::toString), jvm.args().stream())
        .anyMatch(entry -> entry.contains(name));
  }

  private synchronized boolean mockitoPays() {
    if (mockitoForks < MOCKITO_FORKS_TO_REPAY) {
      mockitoForks = countMockitoForks();
    }
    return mockitoForks >= MOCKITO_FORKS_TO_REPAY;
  }

  private synchronized int countMockitoForks() {
    return forksByClass.entrySet().stream()
        .filter(entry -> usesMockito(entry.getKey()))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }

  private synchronized WarmUp frameworksWarmUp() {
    boolean coverage =
        jvm.options().stream().anyMatch(option -> option.matches("-javaagent:.*jacoco.*"));
    return new WarmUp(
        forks(),
        new TreeSet<>(engines),
        null,
        coverage ? usedRepeatedly(ProjectCode.Usage::classes, MOST_INSTRUMENTED) : Set.of());
  }

  private synchronized WarmUp mockitoWarmUp() {
    return new WarmUp(
        countMockitoForks(),
        Set.of(),
        usedRepeatedly(ProjectCode.Usage::mockedJdkTypes, Integer.MAX_VALUE),
        Set.of());
  }

  /** The names that more than one fork may need, those with the most forks first. */
  private Set<String> usedRepeatedly(Function<ProjectCode.Usage, Set<String>> names, int most) {
    Map<String, Integer> uses = new TreeMap<>();
    forksByClass.forEach(
        (testClass, forks) ->
            names
                .apply(code.usageOf(testClass))
                .forEach(name -> uses.merge(name, forks, Integer::sum)));
    return uses.entrySet().stream()
        .filter(entry -> entry.getValue() > 1)
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
        .limit(most)
        .map(Map.Entry::getKey)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
