package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.JavaCommand;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * One JVM that runs tests in exactly this order, across classes and engines. A test may come more
 * than once.
 *
 * @param job a {@link Protocol#ORDERED} message
 */
public record OrderedFork(Jvm jvm, List<Target> order, Duration timeout, Message job) {
  public OrderedFork(Jvm jvm, List<Target> order, Duration timeout) {
    this(jvm, order, timeout, new Message(Protocol.ORDERED));
  }

  /** Runs it to its end, whatever fails. */
  public TestFork.Report run(
      ForkHost host, WorkerStarter starter, ForkFiles files, TestFork.Listener listener)
      throws IOException {
    return new TestFork(jvm, order, timeout, Integer.MAX_VALUE)
        .run(host, starter, files, listener, jobs(job));
  }

  /** Writes the request to {@code files}, and returns a command that needs no parent process. */
  public List<String> standalone(Startup startup, ForkFiles files) throws IOException {
    Message alone = new Message(Protocol.ORDERED).with("standalone", true);
    return JavaCommand.prepare(
        new WorkerRequest(jvm, jobs(alone), Integer.MAX_VALUE), startup, files, null);
  }

  /**
   * One batch for each test. They are grouped from the end, so that a repeated test joins the one
   * before it.
   */
  private List<Message> jobs(Message first) {
    Deque<Message> jobs = new ArrayDeque<>();
    Set<String> inRun = new HashSet<>();
    for (int i = order.size() - 1; i >= 0; i--) {
      Target target = order.get(i);
      inRun.add(target.test().id());
      boolean joins = i > 0 && joins(order.get(i - 1), target, inRun);
      if (!joins) {
        inRun.clear();
      }
      jobs.addFirst(
          Target.batch(List.of(target))
              .with("test", target.test().id())
              .with("id", target.asked().id())
              .with("joins", joins));
    }
    jobs.addFirst(first);
    return List.copyOf(jobs);
  }

  /** One execution runs a test once, and its invocations by rising index. */
  private static boolean joins(Target previous, Target next, Set<String> inRun) {
    if (previous.test().equals(next.test())) {
      return !next.isInClassTemplate()
          && previous.range() != null
          && next.range() != null
          && next.range().follows(previous.range().first());
    }
    return previous.scanClass().equals(next.scanClass())
        && (!next.isInClassTemplate() || Objects.equals(previous.range(), next.range()))
        && previous.test().engine().equals(next.test().engine())
        && !inRun.contains(previous.test().id());
  }
}
