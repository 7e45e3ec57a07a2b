package dev.isorun.internal.runner.discovery;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.run.Postmortem;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.WorkerStarters;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Discovers the tests of one module's classes. */
public final class Discoverer {
  private final Session session;
  private final TestModule module;
  private final List<String> tagExpressions;

  private final List<String> buildClasses;
  private final Predicate<String> named;

  /**
   * What a discovery found.
   *
   * @param classes one for each requested class, then those that TestNG's suite adds
   * @param parameters the JUnit parameters that forks need in order to run the tests
   */
  public record Result(List<ScannedClass> classes, Map<String, String> parameters) {}

  /**
   * Each test is tried against each of the tag expressions.
   *
   * @param buildClasses all that the build would run, which make up TestNG's suite
   * @param named whether {@code --test} names a class
   */
  public Discoverer(
      Session session,
      TestModule module,
      List<String> tagExpressions,
      List<String> buildClasses,
      Predicate<String> named) {
    this.session = session;
    this.module = module;
    this.tagExpressions = tagExpressions;
    this.buildClasses = buildClasses;
    this.named = named;
  }

  /** A class that ends the JVM is a broken one. */
  public Result discover(List<String> classes, Jvm jvm, Duration timeout) {
    try (CompiledCode code = new CompiledCode(jvm.classPath(), module.scan())) {
      return discover(classes, jvm, timeout, code);
    }
  }

  private Result discover(List<String> classes, Jvm jvm, Duration timeout, CompiledCode code) {
    DiscoveryCache cache = new DiscoveryCache(session.state(), jvm, job(List.of()));
    Map<String, ScannedClass> scanned = new TreeMap<>();
    Map<String, String> parameters = new TreeMap<>();
    IgnoredFeatures ignored = new IgnoredFeatures();
    Consumer<List<Message>> accept =
        events -> {
          Message closing = events.get(events.size() - 1);
          String name = closing.get("class");
          scanned.put(name, ScannedClass.of(events, tagExpressions, named.test(name), code));
          ignored.note(closing);
        };
    classes.forEach(name -> cache.find(name).ifPresent(accept));
    session
        .log()
        .debug("discovery: " + scanned.size() + " of " + classes.size() + " classes cached");
    boolean suitePending = module.hasSuiteFiles();
    while (suitePending || !scanned.keySet().containsAll(classes)) {
      List<String> missing = classes.stream().filter(name -> !scanned.containsKey(name)).toList();
      Verdict death =
          fork(missing, forDiscovery(jvm), timeout, accept.andThen(cache::remember), parameters);
      if (death != null) {
        String culprit =
            missing.stream()
                .filter(name -> !scanned.containsKey(name))
                .findFirst()
                .orElse("TestNG suite");
        scanned.put(culprit, ScannedClass.broken(culprit, death));
      }
      suitePending = false;
    }
    cache.save();
    ignored.check(module);
    ignored.warn(session.log());
    return new Result(List.copyOf(scanned.values()), parameters);
  }

  /** A wrapper or a waiting debugger is meant for the tests. */
  private static Jvm forDiscovery(Jvm jvm) {
    return new Jvm(
        jvm.jdk(),
        List.of(),
        jvm.args().stream().filter(arg -> !arg.matches("-(agentlib:|Xrun)jdwp.*")).toList(),
        jvm.classPath(),
        jvm.systemProperties(),
        jvm.junitParameters(),
        jvm.environment());
  }

  private Message job(List<String> classes) {
    return new Message(Protocol.DISCOVER)
        .withAll("tagExpression", tagExpressions)
        .withAll("includeEngine", module.filter().includeEngines())
        .withAll("excludeEngine", module.filter().excludeEngines())
        .withAll("class", classes);
  }

  /** Returns why the fork ended before it had discovered all classes; null if it did not. */
  private @Nullable Verdict fork(
      List<String> classes,
      Jvm jvm,
      Duration timeout,
      Consumer<List<Message>> finishedClass,
      Map<String, String> parameters) {
    List<Message> pending = new ArrayList<>();
    Set<String> unfinished = new HashSet<>(classes);
    Message job = job(classes).withAll("buildClass", buildClasses);
    Fork.Observer observer =
        event -> {
          switch (event.type()) {
            case Protocol.PARAMETERS -> parameters.putAll(event.pairs("parameter"));
            case Protocol.FOUND -> pending.add(event);
            case Protocol.SCANNED, Protocol.BROKEN -> {
              if (event.find("class") == null) {
                throw new SetupException(
                    "discovery could not start; are the JUnit Platform's jars all of one version?\n"
                        + event.get("trace"));
              }
              pending.add(event);
              finishedClass.accept(List.copyOf(pending));
              pending.clear();
              unfinished.remove(event.get("class"));
            }
            case Protocol.REFUSED -> throw new UsageException(event.get("message"));
            default -> {}
          }
        };
    Duration limit = TestFork.startUpLimit(timeout);
    WorkerStarters.Attempt<Optional<Verdict>> attempt =
        starter -> {
          ForkFiles files = session.files("discovery");
          Exit exit =
              starter
                  .start(WorkerRequest.of(jvm, job), session.host(), files)
                  .await(limit, limit, observer);
          Postmortem.checkWorker(exit, jvm, files);
          if (exit.cause() == Exit.Cause.CANCELLED) {
            throw new SetupException("discovery was interrupted");
          }
          Verdict death = Postmortem.of(exit, files, limit);
          files.tidy();
          return exit.said(Protocol.DONE) && unfinished.isEmpty()
              ? Optional.empty()
              : Optional.of(death);
        };
    try {
      return session.starters().run(jvm, WorkerStarters.Task.DISCOVERY, true, attempt).orElse(null);
    } catch (IOException e) {
      throw IoErrors.cannot("discover tests", e);
    }
  }
}
