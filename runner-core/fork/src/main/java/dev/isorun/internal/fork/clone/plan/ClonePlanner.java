package dev.isorun.internal.fork.clone.plan;

import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each fork of a run the key of its template, and of the set-up that it shares. It reads the
 * project's class files and starts nothing. Thread-safe.
 *
 * <p>Forks are first all {@linkplain #add added}, since a template pays only if enough of them use
 * it. Then Spring's {@linkplain #addSpringContexts answers} are given, and each fork is {@linkplain
 * #plan planned}.
 */
public final class ClonePlanner implements AutoCloseable {
  /** A template costs about as much as two fresh JVMs. */
  private static final int FORKS_TO_REPAY = 3;

  /** One without a warm-up gains little until it has learned. */
  private static final int COLD_FORKS_TO_REPAY = 12;

  private static final int MOCKITO_FORKS_TO_REPAY = 2;

  private final Predicate<TemplateKey> isPaidFor;
  private final Consumer<String> explain;
  private final Map<Jvm, TemplateKey> keys = new HashMap<>();
  private final Map<TemplateKey, TemplateUsers> users = new HashMap<>();
  private final Map<List<Path>, ProjectCode> projects = new HashMap<>();
  private final Map<Jvm, SpringContexts> contexts = new HashMap<>();
  private final Map<SetUpKey, Integer> forksBySetUp = new HashMap<>();
  private int jobs = 1;

  /** The fewest forks for which an application is frozen. */
  private int forksPerApplication = 2;

  /**
   * @param isPaidFor whether other runs bear the cost of a template
   * @param explain is told why a fork gets less than it might
   */
  public ClonePlanner(Predicate<TemplateKey> isPaidFor, Consumer<String> explain) {
    this.isPaidFor = isPaidFor;
    this.explain = explain;
  }

  /** From now on even one fork has its application frozen, since later rounds repay that. */
  public synchronized void keepApplications() {
    forksPerApplication = 1;
  }

  /** Counts forks that will be added one by one, and of which only the JVM is known. */
  public synchronized void announce(Jvm jvm, int forks) {
    usersOf(jvm).announce(forks);
  }

  /** Counts forks, of which up to {@code atOnce} will run at a time. */
  public synchronized void add(List<CloneRequest> forks, int atOnce) {
    jobs = Math.max(jobs, atOnce);
    forks.forEach(fork -> usersOf(fork.jvm()).add(fork));
  }

  /** For each JVM, the forks that may have a Spring context in common that is not yet known. */
  public synchronized List<List<CloneRequest>> toAskSpringAbout(List<CloneRequest> forks) {
    Map<Jvm, List<CloneRequest>> byJvm = new LinkedHashMap<>();
    for (CloneRequest fork : forks) {
      if (fork.sharing() != CloneRequest.Sharing.NOTHING
          && fork.classes().stream().allMatch(usersOf(fork.jvm())::usesSpring)
          && !contextsOf(fork.jvm()).knows(fork.declaringClasses())) {
        byJvm.computeIfAbsent(fork.jvm(), jvm -> new ArrayList<>()).add(fork);
      }
    }
    return byJvm.values().stream().filter(same -> same.size() >= forksPerApplication).toList();
  }

  /** {@code answers} are the events of a {@link CloneProtocol#GROUP} request for these classes. */
  public synchronized void addSpringContexts(Jvm jvm, Set<String> classes, List<Message> answers) {
    contextsOf(jvm).add(classes, answers, codeOf(jvm));
  }

  /** The plans of forks that have been added. It leaves out those that are to start fresh. */
  public synchronized Map<CloneRequest, ClonePlan> plan(List<CloneRequest> forks) {
    Map<CloneRequest, SetUpKey> setUps = setUpsOf(forks);
    forks.stream()
        .map(setUps::get)
        .filter(Objects::nonNull)
        .forEach(key -> forksBySetUp.merge(key, 1, Integer::sum));
    Map<CloneRequest, ClonePlan> plans = new HashMap<>();
    for (CloneRequest fork : forks) {
      SetUpKey shared =
          Optional.ofNullable(setUps.get(fork))
              .filter(
                  key ->
                      forksBySetUp.getOrDefault(key, 0)
                          >= (key.application() ? forksPerApplication : 2))
              .orElse(null);
      TemplateUsers known = usersOf(fork.jvm());
      if (fork.required()
          || shared != null
          || pays(
              keyOf(fork.jvm()),
              known.forks(),
              known.objectionToWarming().isEmpty() ? FORKS_TO_REPAY : COLD_FORKS_TO_REPAY)) {
        plans.put(fork, plan(fork, shared));
      }
    }
    return plans;
  }

  private Map<CloneRequest, SetUpKey> setUpsOf(List<CloneRequest> forks) {
    Map<CloneRequest, SetUpKey> setUps = new HashMap<>();
    Map<SetUpKey, Integer> firstPlaces = new HashMap<>();
    for (CloneRequest fork : forks) {
      setUpOf(fork)
          .ifPresent(
              key -> {
                setUps.put(fork, key);
                firstPlaces.merge(key, fork.place(), Math::min);
              });
    }
    // Jupiter gets a series' arguments before it makes an instance, and so before Spring's context
    // is loaded, unless an earlier test of the build has loaded that.
    setUps
        .entrySet()
        .removeIf(
            entry ->
                Objects.equals(entry.getKey().place(), firstPlaces.get(entry.getValue()))
                    && entry.getKey().targets().get(0).isTemplate()
                    && contextsOf(entry.getKey().jvm()).runs(entry.getKey()));
    Map<Jvm, List<CloneRequest>> usualQuarkus =
        forks.stream()
            .filter(this::startsUsualQuarkus)
            .collect(Collectors.groupingBy(CloneRequest::jvm));
    for (List<CloneRequest> users : usualQuarkus.values()) {
      Optional.ofNullable(SetUpKey.ofQuarkus(users))
          .ifPresent(key -> users.forEach(fork -> setUps.put(fork, key)));
    }
    return setUps;
  }

  private boolean startsUsualQuarkus(CloneRequest fork) {
    return fork.sharing() != CloneRequest.Sharing.NOTHING
        && startsApplication(fork)
        && SetUpKey.isWithinOneClass(fork)
        && fork.declaringClasses().stream().allMatch(codeOf(fork.jvm())::startsUsualQuarkus);
  }

  /** Why a fork has got no plan. The text completes "because ...". */
  public synchronized String whyFresh(CloneRequest fork) {
    return usersOf(fork.jvm())
        .objectionToWarming()
        .orElse("too few have the same JVM to repay a template");
  }

  /** Why a fork that starts an application can share it with no other, however many there are. */
  public synchronized Optional<String> whyNoSetUp(CloneRequest fork) {
    return setUpOf(fork).isPresent()
        ? Optional.empty()
        : Optional.of("tests of this kind cannot be frozen once their application has started");
  }

  /** The plan that a fork would have as a member of a group, whose set-up is not known yet. */
  public synchronized ClonePlan planBeforeSetUp(CloneRequest fork) {
    return plan(new CloneRequest(fork.jvm(), fork.targets(), true, fork.sharing()), null);
  }

  private Optional<SetUpKey> setUpOf(CloneRequest fork) {
    if (fork.sharing() == CloneRequest.Sharing.NOTHING) {
      return Optional.empty();
    }
    if (contextsOf(fork.jvm()).runs(fork)) {
      return Optional.ofNullable(contextsOf(fork.jvm()).keyOf(fork));
    }
    boolean application = fork.engines().contains("junit-jupiter") && startsApplication(fork);
    return application || fork.sharing() != CloneRequest.Sharing.APPLICATIONS
        ? Optional.ofNullable(SetUpKey.ofClass(fork, application))
        : Optional.empty();
  }

  /** Whether the fork's set-up starts an application, by Spring's word or by its annotations. */
  public synchronized boolean startsApplication(CloneRequest fork) {
    return contextsOf(fork.jvm()).runs(fork)
        || fork.declaringClasses().stream().anyMatch(codeOf(fork.jvm())::startsApplication);
  }

  private ClonePlan plan(CloneRequest fork, @Nullable SetUpKey setUp) {
    TemplateUsers known = usersOf(fork.jvm());
    TemplateKey key = keyOf(fork.jvm());
    Optional<String> cold = known.objectionToWarming();
    if (cold.isPresent()) {
      explain.accept("some clones start without a warm-up, because " + cold.get());
      key = key.as(TemplateKey.Warmth.BARE);
    } else if (fork.classes().stream().anyMatch(known::usesMockito)
        && pays(key.as(TemplateKey.Warmth.MOCKITO), known.mockitoForks(), MOCKITO_FORKS_TO_REPAY)) {
      key = key.as(TemplateKey.Warmth.MOCKITO);
    }
    TemplateKey.Audience audience =
        startsApplication(fork) ? TemplateKey.Audience.APPLICATIONS : TemplateKey.Audience.TESTS;
    return new ClonePlan(
        key, ForkValues.of(fork.jvm()), Set.of(), setUp, audience, fork.required());
  }

  /** Whether it pays to build the planned template once more, with these values of the fork's. */
  public synchronized boolean paysWith(ClonePlan plan, ForkValues fixed) {
    int forks = usersOf(plan.template().jvm()).forksWith(fixed);
    return plan.needsTemplate() || pays(plan.template().with(fixed), forks, FORKS_TO_REPAY);
  }

  private boolean pays(TemplateKey key, int forks, int forksToRepay) {
    return forks >= forksToRepay * (key.dependsOnSlot() ? jobs : 1) || isPaidFor.test(key);
  }

  /** What one of the templates that a plan may end up with is to do before it freezes. */
  public synchronized WarmUp warmUp(ClonePlan plan, TemplateKey.Warmth warmth) {
    return usersOf(plan.template().jvm()).warmUp(warmth);
  }

  /** Whether the fork's class has a set-up, which might be shared. */
  public boolean couldShareSetUp(CloneRequest fork) {
    ProjectCode code = codeOf(fork.jvm());
    String scanned = fork.targets().get(0).scanClass();
    return SetUpKey.ofClass(fork, false) != null
        && !startsApplication(fork)
        && (code.hasClassSetUp(scanned) || code.hasClassSetUp(fork.declaringClasses().get(0)));
  }

  private TemplateKey keyOf(Jvm jvm) {
    return keys.computeIfAbsent(jvm, TemplateKey::of);
  }

  private TemplateUsers usersOf(Jvm jvm) {
    return users.computeIfAbsent(keyOf(jvm), key -> new TemplateUsers(jvm.inSlot(1), codeOf(jvm)));
  }

  private SpringContexts contextsOf(Jvm jvm) {
    return contexts.computeIfAbsent(jvm, unused -> new SpringContexts());
  }

  public synchronized ProjectCode codeOf(Jvm jvm) {
    return projects.computeIfAbsent(jvm.classPath(), ProjectCode::new);
  }

  @Override
  public synchronized void close() {
    projects.values().forEach(ProjectCode::close);
  }
}
