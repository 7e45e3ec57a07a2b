package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.protocol.WorkOrder;
import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Runs batches of tests in their order, in one launcher session. */
final class Execution {
  private static final long ANSWER_POLL_NANOS = 5_000_000;

  private Execution() {}

  static void run(Message setup, List<Message> batches, TestListener listener, EventLog events)
      throws Exception {
    Platform platform = new Platform(setup, events);
    execute(platform, batches, listener, events);
    // A template's first rehearsal only opens the launcher.
    if (!batches.isEmpty()) {
      offerReruns(platform, batches.get(0), listener, events);
    }
    platform.close();
  }

  /**
   * Lets the parent run failed tests again in this JVM, as Surefire does, if the first batch asks
   * for that. The parent chooses them, and says when it is enough.
   */
  static void offerReruns(Platform platform, Message first, TestListener listener, EventLog events)
      throws IOException {
    while (first.flag("offerRerun") && listener.takeFailures() > 0) {
      execute(platform, offer(Protocol.OFFERS_RERUN, events), listener, events);
    }
  }

  /** Returns the batches that the parent answers this event with. */
  static List<Message> offer(String event, EventLog events) throws IOException {
    File answer = events.fileOfFork(Protocol.RERUN_FILE);
    try {
      answer.delete();
      events.emit(new Message(event));
      // The watchdog ends this wait if the parent has gone.
      while (!answer.exists()) {
        Thread.interrupted();
        LockSupport.parkNanos(ANSWER_POLL_NANOS);
      }
      return WorkOrder.readMessages(answer);
    } catch (SecurityException e) {
      // A test left a security manager behind, so its failure stands.
      return Collections.emptyList();
    }
  }

  private static void execute(
      Platform platform, List<Message> batches, TestListener listener, EventLog events) {
    for (Message batch : batches) {
      try {
        execute(platform, batch, listener);
      } catch (RuntimeException | LinkageError e) {
        events.emit(EventLog.describe(new Message(Protocol.BROKEN), e));
      }
    }
  }

  private static void execute(Platform platform, Message batch, TestListener listener) {
    LauncherDiscoveryRequest request = request(platform, batch, listener, new TestNames()).build();
    platform.launcher.execute(request, platform.companions.and(listener));
  }

  /** Selects the batch, and tells the listener that it is next. */
  static LauncherDiscoveryRequestBuilder request(
      Platform platform, Message batch, TestListener listener, TestNames names) {
    LauncherDiscoveryRequestBuilder request = platform.request();
    request.filters(EngineFilter.includeEngines(batch.all("engine")));
    for (String className : batch.all("class")) {
      request.selectors(DiscoverySelectors.selectClass(className));
    }
    for (String uniqueId : batch.all("uid")) {
      request.selectors(DiscoverySelectors.selectUniqueId(uniqueId));
    }
    if (batch.all("uid").size() >= ManyInvocations.LEAST) {
      request.filters(new ManyInvocations(batch.all("uid")));
    }
    Set<String> unwanted = new HashSet<>();
    if (batch.find("class") != null) {
      request.filters(only(new HashSet<>(batch.all("only")), names, unwanted));
    }
    platform.companions.prepare(request, batch);
    listener.beginBatch(names, unwanted);
    return request;
  }

  private static PostDiscoveryFilter only(Set<String> ids, TestNames names, Set<String> unwanted) {
    return test -> {
      if (test.isRoot() || !test.getChildren().isEmpty()) {
        return FilterResult.included(null);
      }
      String id = names.of(test).id;
      if (!ids.contains(id)) {
        unwanted.add(id);
      }
      return FilterResult.includedIf(ids.contains(id));
    };
  }
}
