package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Runs batches of tests in their order, in one launcher session. */
final class Execution {
  private Execution() {}

  static void run(Message setup, List<Message> batches, TestListener listener, EventLog events)
      throws Exception {
    Platform platform = new Platform(setup, events);
    for (Message batch : batches) {
      try {
        execute(platform, batch, listener);
      } catch (RuntimeException | LinkageError e) {
        events.emit(EventLog.describe(new Message(Protocol.BROKEN), e));
      }
    }
    platform.close();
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
