package dev.isorun.internal.worker;

import dev.isorun.internal.worker.clone.learn.UsedCode;
import dev.isorun.internal.worker.clone.library.SpringSupport;
import dev.isorun.internal.worker.clone.setup.JdkTrial;
import dev.isorun.internal.worker.clone.warmup.WarmTemplate;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.protocol.WorkOrder;
import dev.isorun.internal.worker.touch.RecorderLibrary;
import dev.isorun.internal.worker.touch.SettingWatch;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.UnsupportedEncodingException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The main class of every fork. Its one argument is the fork's directory. */
public final class WorkerMain {
  /** Released when the heap is full, to report with. Large enough to be a G1 region of its own. */
  @SuppressWarnings("UnusedVariable")
  private static byte @Nullable [] reserve;

  private WorkerMain() {}

  public static void main(String[] args) throws Throwable {
    WorkOrder order = WorkOrder.read(new File(args[0]));
    List<String> searchOrder = order.setup().all("searchOrder");
    if (!searchOrder.isEmpty()) {
      SearchOrder.restore(searchOrder);
    }
    boolean program = order.job().type().equals(Protocol.MAIN);
    if (!program) {
      reserve = new byte[600 * 1024];
      System.setOut(new Unclosable(FileDescriptor.out));
      System.setErr(new Unclosable(FileDescriptor.err));
    }
    order.setSystemProperties();
    if (order.job().type().equals(Protocol.STAND_BY)) {
      order = StandBy.await(order);
    }
    if (order.setup().flag("recorded")) {
      SettingWatch.start(order.job().type().equals(CloneProtocol.TEMPLATE));
    }
    if (order.job().type().equals(CloneProtocol.TRIAL)) {
      JdkTrial.serve(order.job());
    }
    // A clone may be asked to become a further template.
    while (order.job().type().equals(CloneProtocol.TEMPLATE)) {
      order = WarmTemplate.serve(order.job(), new SampleRuns(order));
    }
    Message setup = order.setup();
    if (setup.find("probes") != null && SettingWatch.isStarted()) {
      RecorderLibrary.startProbes(setup.get("probes"));
    }
    Message job = order.job();
    EventLog events = new EventLog(order.directory(), System.out, System.err);
    events.emit(order.hello());
    Watchdog watchdog = new Watchdog(setup, events, order.isInClone());
    watchdog.start();
    if (program) {
      runMain(job, events);
      return;
    }
    WorkerExit ending = new WorkerExit(events);
    ending.reportUnexpectedExit();
    try {
      if (job.type().equals(Protocol.DISCOVER)) {
        new Discovery(setup, job, events).run();
      } else if (job.type().equals(CloneProtocol.GROUP)) {
        SpringSupport.groupByContext(job, setup).forEach(events::emit);
      } else if (job.type().equals(CloneProtocol.SHARE)) {
        new SetUpSharing(order, new TestListener(setup, events, watchdog, ending), events).run();
      } else if (job.type().equals(Protocol.CALL)) {
        MainAsTest.run(job, events, ending);
      } else if (job.type().equals(Protocol.ORDERED)) {
        ExactOrder.run(order.messages(), new TestListener(setup, events, watchdog, ending), events);
      } else {
        TestListener listener = new TestListener(setup, events, watchdog, ending);
        Execution.run(setup, order.jobs(), listener, events);
        UsedCode.report(setup);
      }
      ending.finish(false);
    } catch (OutOfMemoryError e) {
      reserve = null;
      events.emitOutOfMemory(e);
      ending.abandon();
    } catch (Throwable e) {
      events.emit(EventLog.describe(new Message(Protocol.BROKEN), e));
      ending.finish(false);
    }
  }

  private static void runMain(Message job, EventLog events) throws Throwable {
    Method main = Class.forName(job.get("class")).getMethod("main", String[].class);
    main.setAccessible(true);
    try {
      main.invoke(null, (Object) job.all("arg").toArray(new String[0]));
    } catch (InvocationTargetException e) {
      events.emit(EventLog.describe(new Message(Protocol.THROWN), e.getTargetException()));
      throw e.getCause();
    }
  }

  /** A standard stream in UTF-8, which one test cannot close for the next. */
  private static final class Unclosable extends PrintStream {
    Unclosable(FileDescriptor descriptor) throws UnsupportedEncodingException {
      super(new BufferedOutputStream(new FileOutputStream(descriptor)), true, "UTF-8");
    }

    @Override
    public void close() {
      flush();
    }
  }
}
