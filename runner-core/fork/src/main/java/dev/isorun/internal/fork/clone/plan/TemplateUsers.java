package dev.isorun.internal.fork.clone.plan;

import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.fork.jvm.Jvm;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The known forks of one {@link TemplateKey}, which decide how much warming pays. */
final class TemplateUsers {
  private static final int MOST_INSTRUMENTED = 3000;
  private static final String JUPITER = "junit-jupiter";

  /**
   * The engine whose samples warm most of another's code. For the rest, Jupiter's warm the
   * Platform.
   */
  private static final Map<String, String> SAMPLES =
      Map.of(
          "junit-vintage", "junit-vintage", "isorun-junit4", "junit-vintage", "testng", "testng");

  private final Jvm jvm;
  private final ProjectCode code;
  private final Optional<String> loggingObjection;
  private final boolean hasSpringTest;
  private final boolean hasMockito;
  private final Set<String> engines = new TreeSet<>();
  private final Map<String, Integer> forksByClass = new HashMap<>();
  private final Map<ForkValues, Integer> forksByValues = new HashMap<>();
  private int announced;
  private @Nullable Integer mockitoForks;

  TemplateUsers(Jvm jvm, ProjectCode code) {
    this.jvm = jvm;
    this.code = code;
    this.loggingObjection = CloneSupport.loggingObjection(jvm);
    this.hasSpringTest = hasJar("spring-test");
    this.hasMockito = hasJar("mockito-core");
  }

  private boolean hasJar(String name) {
    return Stream.concat(jvm.classPath().stream().map(Path::toString), jvm.args().stream())
        .anyMatch(entry -> entry.contains(name));
  }

  /** Counts forks that will be added one by one, as the need for them arises. */
  void announce(int forks) {
    announced += forks;
  }

  void add(CloneRequest fork) {
    fork.engines().stream()
        .map(engine -> SAMPLES.getOrDefault(engine, JUPITER))
        .forEach(engines::add);
    fork.classes().forEach(name -> forksByClass.merge(name, 1, Integer::sum));
    forksByValues.merge(ForkValues.of(fork.jvm()), 1, Integer::sum);
    mockitoForks = null;
  }

  int forks() {
    return forksWith(new ForkValues(Map.of(), Map.of()));
  }

  int forksWith(ForkValues values) {
    return Math.max(announced, sum(forksByValues, own -> own.includes(values)));
  }

  int mockitoForks() {
    if (mockitoForks == null) {
      mockitoForks = sum(forksByClass, this::usesMockito);
    }
    return mockitoForks;
  }

  private static <K> int sum(Map<K, Integer> forks, Predicate<K> counted) {
    return forks.entrySet().stream()
        .filter(entry -> counted.test(entry.getKey()))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }

  /** Why the test frameworks cannot be warmed. */
  Optional<String> objectionToWarming() {
    return loggingObjection;
  }

  boolean usesSpring(String testClass) {
    return hasSpringTest && code.usageOf(testClass).has(ProjectCode.Feature.SPRING_TEST);
  }

  /** Spring Boot starts Mockito for every test, to reset mock beans. */
  boolean usesMockito(String testClass) {
    return code.usageOf(testClass).has(ProjectCode.Feature.MOCKITO)
        || (hasMockito && usesSpring(testClass));
  }

  WarmUp warmUp(TemplateKey.Warmth warmth) {
    boolean coverage =
        jvm.options().stream().anyMatch(option -> option.matches("-javaagent:.*jacoco.*"));
    return switch (warmth) {
      case BARE -> WarmUp.NONE;
      case FRAMEWORKS ->
          new WarmUp(
              forks(),
              new TreeSet<>(engines),
              null,
              coverage ? usedRepeatedly(ProjectCode.Usage::classes, MOST_INSTRUMENTED) : Set.of());
      case MOCKITO ->
          new WarmUp(
              mockitoForks(),
              Set.of(),
              usedRepeatedly(ProjectCode.Usage::mockedJdkTypes, Integer.MAX_VALUE),
              Set.of());
    };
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
