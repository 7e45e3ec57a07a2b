package dev.isorun.internal.fork.clone;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.clone.setup.SetUpKey;
import dev.isorun.internal.fork.clone.setup.SharedSetUps;
import dev.isorun.internal.fork.clone.template.CannotClone;
import dev.isorun.internal.fork.clone.template.CloneLauncher;
import dev.isorun.internal.fork.clone.template.CloneSupport;
import dev.isorun.internal.fork.clone.template.ReplaceableClone;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.clone.template.TemplateBuilder;
import dev.isorun.internal.fork.clone.template.TemplateJvm;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.clone.template.WarmUp;
import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a run's forks are clones, and of which template. Whatever goes wrong with a
 * template or a clone, the fork gets a fresh JVM instead. Thread-safe.
 */
public final class Cloner implements AutoCloseable {
  /**
   * Where to tell the user.
   *
   * @param debug is told once of each decision, and why
   * @param warn is told of what makes the run much slower than it could be
   */
  public record Messages(Consumer<String> debug, Consumer<String> warn) {}

  private final ForkHost host;
  private final SharedSetUps setUps;
  private final Consumer<String> debug;
  private final TemplatePool pool;
  private final TemplateBuilder builder;
  private final Map<Jvm, TemplateFamily> families = new HashMap<>();
  private final Map<List<Path>, ProjectCode> projects = new HashMap<>();
  private final Map<List<Object>, Optional<String>> objections = new ConcurrentHashMap<>();

  /** The variables that a warm-up was seen to read. Forks that differ in one share no template. */
  private final Set<String> readVariables = ConcurrentHashMap.newKeySet();

  /** For each class whose set-up nobody asked to share, one of its forks. */
  private final Map<String, CloneRequest> unshared = new ConcurrentHashMap<>();

  private final Set<String> explained = ConcurrentHashMap.newKeySet();
  private final Set<TemplateFamily> working = ConcurrentHashMap.newKeySet();

  /**
   * @param startups gives the flags and class path to start a template's JVM with
   */
  public Cloner(ForkHost host, Function<Jvm, Startup> startups, Messages messages) {
    this.host = host;
    this.debug = messages.debug();
    this.pool = new TemplatePool(host, debug);
    this.builder = new TemplateBuilder(host, pool, startups, debug);
    this.setUps = new SharedSetUps(host, pool, builder, messages);
  }

  /** Announces forks of which only the JVM is known. */
  public void expect(Jvm jvm, int forks) {
    familyOf(jvm).expect(forks);
  }

  /**
   * Announces the forks of a plan, so that templates are built only where they pay. Returns their
   * indices in the order to start them.
   *
   * @param demands null for a fork that starts fresh
   * @throws SetupException if a clone is required and there can be none
   */
  public List<Integer> arrange(List<@Nullable CloneRequest> demands, int jobs) {
    pool.sizeFor(jobs);
    List<@Nullable TemplateFamily> owners = new ArrayList<>();
    Map<TemplateFamily, List<CloneRequest>> members = new LinkedHashMap<>();
    for (CloneRequest demand : demands) {
      TemplateFamily family = null;
      if (demand != null) {
        Optional<String> objection = objection(demand.jvm(), demand.required());
        if (objection.isEmpty()) {
          family = familyOf(demand.jvm());
          family.expect(demand);
          members.computeIfAbsent(family, unused -> new ArrayList<>()).add(demand);
        } else if (demand.required()) {
          throw refusal(objection.get());
        }
      }
      owners.add(family);
    }
    members.forEach(setUps::findSpringContexts);
    List<@Nullable SetUpKey> keys = new ArrayList<>();
    for (int i = 0; i < demands.size(); i++) {
      keys.add(owners.get(i) == null ? null : setUps.expect(requireNonNull(demands.get(i))));
    }
    return StartOrder.of(owners, keys, jobs);
  }

  private static SetupException refusal(String reason) {
    return new SetupException("--start clone cannot be used, because " + reason);
  }

  /** Why this JVM cannot be cloned, as far as that is known without starting it. */
  public Optional<String> objection(Jvm jvm, boolean required) {
    String preloaded = String.valueOf(jvm.environment().get("LD_PRELOAD"));
    return objections.computeIfAbsent(
        List.of(jvm.jdk(), jvm.wrapper(), jvm.options(), preloaded, required),
        key -> {
          try {
            CloneSupport.check(jvm, required);
            return host.tracksSessions()
                ? pool.objection().filter(reason -> !required)
                : Optional.of("cloning needs /proc and setsid; install util-linux");
          } catch (CannotClone e) {
            return Optional.of(e.reason());
          }
        });
  }

  /**
   * How a fork is to start: by this starter, or else fresh.
   *
   * @param whyFresh set if the reason holds for all forks like it
   */
  public record Choice(@Nullable WorkerStarter starter, @Nullable String whyFresh) {}

  /**
   * Chooses for one fork, and waits for its template if that is not built yet.
   *
   * @param fresh replaces a clone that fails
   * @throws SetupException if a clone is required and there can be none
   */
  public Choice choose(CloneRequest demand, WorkerStarter fresh) {
    TemplateFamily family = familyOf(demand.jvm());
    try {
      Optional<String> objection = objection(demand.jvm(), demand.required());
      if (objection.isPresent()) {
        throw new CannotClone(objection.get());
      }
      family.count(demand);
      boolean shared = setUps.isShared(demand);
      if (!demand.required() && !shared && !family.pays()) {
        explain("some forks start fresh, because too few have the same JVM to repay a template");
        return new Choice(null, null);
      }
      Template template = family.choose(demand, demand.required() || shared);
      if (learnVariables(template, family.jvm(), demand.jvm())) {
        return choose(demand, fresh);
      }
      working.add(family);
      if (!shared && demand.sharing() != CloneRequest.Sharing.ANY_SETUP) {
        unshared.putIfAbsent(demand.targets().get(0).scanClass(), demand);
      }
      return new Choice(
          (request, on, files) -> {
            ReplaceableClone.Replacement replacement =
                reason -> restart(reason, request, files, fresh);
            ProcessControl.Family process =
                shared
                    ? setUps.start(demand, template, family.code(), request, files, replacement)
                    : null;
            return host.watch(
                process == null ? start(template, request, files, replacement) : process, files);
          },
          null);
    } catch (CannotClone e) {
      if (demand.required() && !working.contains(family) && !host.isCancelled()) {
        throw refusal(e.reason());
      }
      explain("some forks start fresh, because " + e.reason());
      return new Choice(null, e instanceof CannotClone.ThisFork ? null : e.reason());
    }
  }

  /** Whether the class has a set-up that was not shared, and that nothing known keeps from it. */
  public boolean couldShareSetUp(String testClass) {
    CloneRequest demand = unshared.get(testClass);
    if (demand == null || SetUpKey.ofClass(demand, false) == null) {
      return false;
    }
    ProjectCode code = codeOf(demand.jvm());
    return !code.usageOf(testClass).has(ProjectCode.Feature.UNSHAREABLE)
        && Stream.of(testClass, SetUpKey.classOf(demand.targets().get(0)))
            .anyMatch(code::hasClassSetUp);
  }

  /** Freezes a bare JVM and tries one clone of it. Returns why that failed, if it did. */
  public Optional<String> tryCloning(Jvm jvm) {
    Optional<String> objection = objection(jvm, false);
    try {
      if (objection.isEmpty()) {
        builder.build(jvm, WarmUp.NONE, null).retire();
      }
      return objection;
    } catch (CannotClone e) {
      return Optional.of(e.reason());
    }
  }

  /** Returns whether the template has read a variable that the fork has another value for. */
  private boolean learnVariables(Template template, Jvm ofTemplate, Jvm fork) {
    Message greeting = template.greeting();
    List<String> read = greeting.all("variable");
    boolean differs = false;
    for (String name : fork.environment().variables().keySet()) {
      if ((greeting.flag("allVariables") || read.contains(name))
          && !Objects.equals(fork.environment().get(name), ofTemplate.environment().get(name))) {
        differs = true;
        readVariables.add(name);
        explain("each value of " + name + " needs its own template, because the warm-up reads it");
      }
    }
    return differs;
  }

  private ProcessControl.Family start(
      Template template,
      WorkerRequest request,
      ForkFiles files,
      ReplaceableClone.Replacement replacement)
      throws IOException {
    try {
      return new ReplaceableClone(
          CloneLauncher.launch(template, request, host, files, files.temporary()),
          files,
          replacement);
    } catch (CannotClone e) {
      return replacement.start(e.reason());
    }
  }

  private ProcessControl.Family restart(
      String reason, WorkerRequest request, ForkFiles files, WorkerStarter fresh)
      throws IOException {
    debug.accept(
        "cloning: a fresh JVM takes over "
            + files.directory().getFileName()
            + ", because "
            + reason);
    host.control().closeOutput(files);
    for (Path file : List.of(files.stdout(), files.stderr(), files.crashLog())) {
      Files.deleteIfExists(file);
    }
    FileTrees.delete(files.temporary());
    Files.createDirectories(files.temporary());
    return fresh.start(request, host, files).family();
  }

  private synchronized TemplateFamily familyOf(Jvm fork) {
    return families.computeIfAbsent(
        TemplateJvm.of(fork, readVariables::contains),
        jvm -> new TemplateFamily(jvm, codeOf(jvm), builder, this::explain));
  }

  private synchronized ProjectCode codeOf(Jvm jvm) {
    return projects.computeIfAbsent(jvm.classPath(), ProjectCode::new);
  }

  private void explain(String decision) {
    if (explained.add(decision)) {
      debug.accept("cloning: " + decision);
    }
  }

  /** Ends all templates. */
  @Override
  public synchronized void close() {
    pool.close();
    builder.close();
    projects.values().forEach(ProjectCode::close);
  }
}
