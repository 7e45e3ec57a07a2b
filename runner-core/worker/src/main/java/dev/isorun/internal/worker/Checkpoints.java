package dev.isorun.internal.worker;

import java.util.List;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** The moments of an exact order at which state is looked at. */
final class Checkpoints implements TestExecutionListener {
  Checkpoints(Message job, List<Message> steps) {}

  void beforeDiscovery(int from) {}

  TestExecutionListener during(int from, int to, TestNames names) {
    return this;
  }

  void end() {}

  static String idOf(TestIdentifier test, TestNames names) {
    String parent = test.getParentId().orElse(null);
    return names.of(test.getUniqueId(), parent, test.getSource().orElse(null)).id;
  }
}
