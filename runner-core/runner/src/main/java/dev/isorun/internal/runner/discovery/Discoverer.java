package dev.isorun.internal.runner.discovery;

import static java.util.Objects.requireNonNull;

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
import dev.isorun.internal.worker.Message;
import dev.isorun.internal.worker.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Discovers the tests of one module's classes. */
public final class Discoverer {
  private final Session session;
  private final TestModule module;
  private final List<String> tagExpressions;

  /** Each test is tried against each of the tag expressions. */
  public Discoverer(Session session, TestModule module, List<String> tagExpressions) {
    this.session = session;
    this.module = module;
    this.tagExpressions = tagExpressions;
  }

  /** One entry for each class, in their order. A class that ends the JVM is a broken one. */
  public List<ScannedClass> discover(List<String> classes, Jvm jvm, Duration timeout) {
    DiscoveryCache cache = new DiscoveryCache(session.state(), jvm, job(List.of()));
    Map<String, ScannedClass> scanned = new HashMap<>();
    IgnoredFeatures unhonoured = new IgnoredFeatures();
    Consumer<List<Message>> accept =
        events -> {
          ScannedClass found = ScannedClass.of(events, tagExpressions);
          scanned.put(found.name(), found);
          unhonoured.note(found, events.get(events.size() - 1));
        };
    classes.forEach(name -> cache.find(name).ifPresent(accept));
    session
        .log()
        .debug("discovery: " + scanned.size() + " of " + classes.size() + " classes cached");
    while (scanned.size() < classes.size()) {
      List<String> missing = classes.stream().filter(name -> !scanned.containsKey(name)).toList();
      Verdict death = fork(missing, forDiscovery(jvm), timeout, accept.andThen(cache::remember));
      missing.stream()
          .filter(name -> !scanned.containsKey(name))
          .findFirst()
          .ifPresent(name -> scanned.put(name, ScannedClass.broken(name, death)));
    }
    cache.save();
    unhonoured.warn(session.log());
    return classes.stream().map(name -> requireNonNull(scanned.get(name))).toList();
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

  /** Returns the verdict for the class that the fork did not finish, if there is one. */
  private Verdict fork(
      List<String> classes, Jvm jvm, Duration timeout, Consumer<List<Message>> finishedClass) {
    List<Message> pending = new ArrayList<>();
    Fork.Observer observer =
        event -> {
          switch (event.type()) {
            case Protocol.FOUND -> pending.add(event);
            case Protocol.SCANNED, Protocol.BROKEN -> {
              if (event.find("class") == null) {
                throw new SetupException(
                    "the JUnit Platform could not start; are its jars all of one version?\n"
                        + event.get("trace"));
              }
              pending.add(event);
              finishedClass.accept(List.copyOf(pending));
              pending.clear();
            }
            case Protocol.REFUSED -> throw new UsageException(event.get("message"));
            default -> {}
          }
        };
    Duration limit = TestFork.startUpLimit(timeout);
    WorkerStarters.Attempt<Verdict> attempt =
        starter -> {
          ForkFiles files = session.files("discovery");
          Exit exit =
              starter
                  .start(WorkerRequest.of(jvm, job(classes)), session.host(), files)
                  .await(limit, limit, observer);
          Postmortem.checkWorker(exit, jvm, files);
          if (exit.cause() == Exit.Cause.CANCELLED) {
            throw new SetupException("discovery was interrupted");
          }
          Verdict death = Postmortem.of(exit, files, limit);
          files.tidy();
          return death;
        };
    try {
      return session
          .starters()
          .run(
              new WorkerStarters.Purpose(
                  jvm, WorkerStarters.DISCOVERY, WorkerStarters.Length.BRIEF),
              attempt);
    } catch (IOException e) {
      throw IoErrors.cannot("discover tests", e);
    }
  }
}
