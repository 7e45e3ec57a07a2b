package dev.isorun.internal.runner;

import dev.isorun.internal.fork.clone.Cloning;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.StreamlessProcess;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.runner.session.WorkerStarters;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Stands in for the worker: writes the events that Jupiter's tests would, and starts no process. A
 * test is scripted by what it does in each JVM that runs it, as in {@code "fails", "passes"}, and a
 * parameterized one by its invocations, as in {@code "a:passes b:crashes"}. The last script
 * repeats.
 */
final class FakeWorkers implements WorkerStarters {
  /** The tests and invocations that each JVM ran. */
  final List<List<String>> jvms = new CopyOnWriteArrayList<>();

  Cloning cloning = Cloning.NONE;

  /** Whether the next JVM offers to run its whole class, and counts on being given it. */
  boolean offersClass;

  private final Map<String, List<String>> scripts = new LinkedHashMap<>();
  private final Map<String, Integer> runs = new HashMap<>();

  /** {@code id} is {@code Class#method}. */
  FakeWorkers test(String id, String... inEachJvm) {
    scripts.put(id, List.of(inEachJvm));
    return this;
  }

  List<TestInfo> tests() {
    return scripts.keySet().stream().map(this::info).toList();
  }

  private TestInfo info(String id) {
    String[] parts = id.split("#");
    String type = scripts.get(id).get(0).contains(":") ? "test-template" : "method";
    return new TestInfo(
        id,
        "[engine:%s]/[class:%s]/[%s:%s()]"
            .formatted(id.contains("Ng") ? "testng" : "junit-jupiter", parts[0], type, parts[1]),
        parts[0],
        parts[1],
        parts[1] + "()");
  }

  @Override
  public <T> T run(Jvm jvm, Task task, boolean brief, Attempt<T> attempt) throws IOException {
    return attempt.run(this::start);
  }

  private synchronized Fork start(WorkerRequest request, ForkHost host, ForkFiles files)
      throws IOException {
    List<Message> events = new ArrayList<>(List.of(new Message(Protocol.HELLO)));
    boolean survives = true;
    for (Message job : request.jobs()) {
      if (job.type().equals(Protocol.DISCOVER)) {
        job.all("class").forEach(name -> discover(name, events));
      } else if (offersClass) {
        offersClass = false;
        events.add(new Message(CloneProtocol.OFFERS_CLASS));
        String ofClass = job.get("uid").replaceFirst("[^/]*$", "");
        survives =
            execute(
                tests().stream()
                    .map(TestInfo::uniqueId)
                    .filter(uid -> uid.startsWith(ofClass))
                    .toList(),
                events);
      } else {
        survives = execute(job.all("uid"), events);
      }
    }
    if (survives) {
      events.add(new Message(Protocol.DONE));
    }
    try (OutputStream out = Files.newOutputStream(files.events())) {
      for (Message event : events) {
        out.write(event.with("at", 0).with("out", 0).with("err", 0).encode());
      }
    }
    return host.watch(new Ended(survives ? 0 : 9), files);
  }

  private void discover(String className, List<Message> events) {
    tests().stream()
        .filter(test -> test.className().equals(className))
        .forEach(test -> events.add(named(Protocol.FOUND, test)));
    events.add(
        new Message(Protocol.SCANNED)
            .with("class", className)
            .with("stable", true)
            .with("together", className.contains("Ordered")));
  }

  /** Returns whether the JVM survives. */
  private boolean execute(List<String> selected, List<Message> events) {
    List<String> ran = new ArrayList<>();
    jvms.add(ran);
    for (TestInfo test : tests()) {
      if (selected.stream().noneMatch(uid -> uid.startsWith(test.uniqueId()))) {
        continue;
      }
      List<String> inEachJvm = scripts.get(test.id());
      String script =
          inEachJvm.get(Math.min(runs.merge(test.id(), 1, Integer::sum), inEachJvm.size()) - 1);
      if (!script.contains(":")) {
        ran.add(test.id());
        if (!execute(test, script, events)) {
          return false;
        }
        continue;
      }
      events.add(named(Protocol.STARTED, test));
      int index = 0;
      for (String invocation : script.split(" ")) {
        String[] parts = invocation.split(":");
        String uid = test.uniqueId() + "/[test-template-invocation:#" + ++index + "]";
        if (selected.contains(test.uniqueId()) || selected.contains(uid)) {
          ran.add(parts[0]);
          String suffix = "[" + index + "]";
          if (!execute(
              new TestInfo(
                  test.id() + suffix,
                  uid,
                  test.className(),
                  test.methodName(),
                  suffix + " " + parts[0]),
              parts[1],
              events)) {
            return false;
          }
        }
      }
      events.add(finished(test, "passed"));
    }
    return true;
  }

  private static boolean execute(TestInfo test, String action, List<Message> events) {
    events.add(named(Protocol.STARTED, test).with("test", true));
    if (!action.equals("crashes")) {
      events.add(
          finished(
              test, Map.of("passes", "passed", "fails", "failed", "skips", "skipped").get(action)));
    }
    return !action.equals("crashes");
  }

  private static Message named(String type, TestInfo test) {
    return new Message(type)
        .with("id", test.id())
        .with("uid", test.uniqueId())
        .with("class", test.className())
        .with("method", test.methodName())
        .with("name", test.displayName());
  }

  private static Message finished(TestInfo test, String status) {
    return new Message(Protocol.FINISHED)
        .with("uid", test.uniqueId())
        .with("status", status)
        .with("message", status.equals("failed") ? "wrong" : null);
  }

  /** A process that has already ended. */
  private static final class Ended extends StreamlessProcess implements ProcessTree {
    private final int exitCode;

    Ended(int exitCode) {
      this.exitCode = exitCode;
    }

    @Override
    public Process process() {
      return this;
    }

    @Override
    public void observe() {}

    @Override
    public List<ProcessHandle> members() {
      return List.of();
    }

    @Override
    public long pid() {
      return 0;
    }

    @Override
    public int waitFor() {
      return exitCode;
    }

    @Override
    public int exitValue() {
      return exitCode;
    }

    @Override
    public void destroy() {}
  }
}
