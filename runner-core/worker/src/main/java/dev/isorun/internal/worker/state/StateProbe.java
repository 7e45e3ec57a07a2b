package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Lists, watches and undoes what the suspects change, as a fork's job asks. */
public final class StateProbe {
  private static final int MOST_CHANGES = 20_000;
  private static final int MOST_VALUES = 50_000;

  private final Message job;
  private final List<Message> answers = new ArrayList<>();
  private final WatchedFiles files;
  private WatchedFiles.@Nullable Listing listing;
  private @Nullable Memory memory;
  private @Nullable Shapes shapes;
  private @Nullable NamedState named;
  private @Nullable Heap heap;
  private @Nullable Redefinitions redefinitions;

  /** What the keys that are to be assigned led to at the start. */
  private @Nullable Heap earlier;

  private @Nullable LineWatch watch;

  /** Something that may fail in any way, since tests can leave the JVM in any state. */
  private interface Step {
    void run() throws ReflectiveOperationException;
  }

  public StateProbe(Message job) {
    this.job = job;
    this.files =
        new WatchedFiles(
            new File("").getAbsoluteFile(),
            new File(System.getProperty("java.io.tmpdir", "")).getAbsoluteFile(),
            job.all(ProbeProtocol.IGNORED));
    attempt(this::prepare);
  }

  private void prepare() throws ReflectiveOperationException {
    Instrumentation instrumentation = Agent.instrumentation(job.get(ProbeProtocol.AGENT));
    memory = new Memory(instrumentation);
    shapes = new Shapes(memory);
    redefinitions = new Redefinitions(job, memory, instrumentation);
    String marked = job.find(ProbeProtocol.MARKED_CLASSES);
    if (marked != null) {
      instrumentation.addTransformer(LineWatch.replacing(new File(marked)));
    }
    job.all(ProbeProtocol.INITIALIZE).forEach(StateProbe::initialize);
  }

  private Memory memory() {
    return Objects.requireNonNull(memory, "the probe did not start");
  }

  private Heap along(List<String> keys, boolean beneath) {
    return Heap.along(keys, beneath, memory(), Objects.requireNonNull(shapes));
  }

  /** Returns what it threw, if anything. */
  private static @Nullable Throwable initialize(String className) {
    try {
      Class.forName(className, true, ClassLoader.getSystemClassLoader());
      return null;
    } catch (ClassNotFoundException | Error e) {
      return e;
    }
  }

  /** Call before the first suspect. */
  public void start() {
    attempt(
        () -> {
          report(ProbeProtocol.START);
          List<String> undo = job.all(ProbeProtocol.UNDO);
          listing = files.list(job.flag(ProbeProtocol.LIST_FILES) ? null : undo);
          named = new NamedState(job.flag(ProbeProtocol.LIST_NAMED) ? null : undo, memory());
          heap =
              job.flag(ProbeProtocol.LIST_FIELDS)
                  ? Heap.whole(memory(), Objects.requireNonNull(shapes))
                  : along(undo, false);
          heap.keepOpen(undo);
          Objects.requireNonNull(redefinitions).start();
          earlier = along(new ArrayList<>(job.pairs(ProbeProtocol.ASSIGN).keySet()), false);
          String key = job.find(ProbeProtocol.WATCH);
          if (key != null && job.find(ProbeProtocol.MARKED_CLASSES) != null) {
            watch = LineWatch.start(() -> valuesAt(key));
          }
        });
  }

  /** Call between the suspects and the subject. */
  public void before() {
    attempt(
        () -> {
          if (watch != null) {
            Message answer = new Message(ProbeProtocol.CHANGED_AT).with("line", watch.stop());
            answers.add(answer.with("changed", watch.sawChange()));
          }
          report(ProbeProtocol.BEFORE);
          // Fields first: reading a named setting can fill a cache.
          List<Change> inFields = Objects.requireNonNull(heap).changes();
          List<Change> changes = new ArrayList<>(Objects.requireNonNull(named).changes());
          changes.addAll(Objects.requireNonNull(listing).changes());
          changes.addAll(inFields);
          changes.addAll(Objects.requireNonNull(redefinitions).changes());
          if (job.flag(ProbeProtocol.LIST_STREAMS)
              || job.all(ProbeProtocol.UNDO).stream().anyMatch(KeptStreams::isKey)) {
            changes.addAll(KeptStreams.changes(memory()));
          }
          if (job.flag(ProbeProtocol.LIST_NAMED) || job.flag(ProbeProtocol.LIST_REDEFINED)) {
            changes.stream().limit(MOST_CHANGES).forEach(one -> answers.add(one.description));
          }
          undo(changes);
          assign();
          listResets();
          listFailedClasses();
          heap = null;
        });
  }

  /** Call after the last test. */
  public void end() {
    attempt(
        () -> {
          listClasses(ProbeProtocol.END);
          if (job.flag(ProbeProtocol.LIST_PROPERTIES)) {
            Map<String, String> properties = new TreeMap<>();
            for (String key : System.getProperties().stringPropertyNames()) {
              properties.put(key, System.getProperty(key, ""));
            }
            answers.add(new Message(ProbeProtocol.PROPERTIES).withPairs("property", properties));
          }
        });
  }

  /** The only way to ask the JVM is to try, which spoils this fork for anything else. */
  private void listFailedClasses() {
    Set<String> names = new HashSet<>(job.all(ProbeProtocol.MUST_INITIALIZE));
    if (names.isEmpty()) {
      return;
    }
    Set<String> failedHere = new HashSet<>();
    for (String name :
        memory()
            .loadedClasses(type -> names.contains(type.getName()) && !memory().isInitialized(type))
            .keySet()) {
      Throwable thrown = initialize(name);
      if (thrown instanceof NoClassDefFoundError
          && ("Could not initialize class " + name).equals(thrown.getMessage())
          && !failedHere.contains(name)) {
        answers.add(new Message(ProbeProtocol.FAILED).with("name", name));
      } else if (thrown != null) {
        Throwable cause = thrown.getCause() != null ? thrown.getCause() : thrown;
        Arrays.stream(cause.getStackTrace()).forEach(frame -> failedHere.add(frame.getClassName()));
      }
    }
  }

  private void report(String moment) {
    listClasses(moment);
    List<String> keys = job.all(ProbeProtocol.DUMP);
    if (!keys.isEmpty()) {
      along(keys, true)
          .values(MOST_VALUES)
          .forEach(line -> answers.add(line.with("moment", moment)));
    }
  }

  private void listClasses(String moment) {
    if (job.flag(ProbeProtocol.LIST_CLASSES)) {
      Set<String> names = memory().initializedClasses(Scope::hasState).keySet();
      answers.add(new Message(ProbeProtocol.CLASSES).with("moment", moment).withAll("name", names));
    }
  }

  /** What is at this key now, with the members of a container. */
  private @Nullable Object[] valuesAt(String key) {
    List<@Nullable Object> values = new ArrayList<>(files.stampsAt(key));
    values.add(NamedState.read(key, memory()));
    values.add(Objects.requireNonNull(redefinitions).count(key));
    values.add(
        KeptStreams.isKey(key)
            && KeptStreams.changes(memory()).stream().anyMatch(change -> change.key.equals(key)));
    Heap now = along(Collections.singletonList(key), false);
    now.slotsAt(key).forEach(slot -> values.add(slot.get()));
    for (Node node : now.holdersOf(key)) {
      if (node.shape.isContainer() && Node.key(node.path()).equals(key)) {
        values.addAll(Arrays.asList(node.members.values));
      }
    }
    return values.toArray();
  }

  private void undo(List<Change> changes) {
    Set<String> wanted = new HashSet<>(job.all(ProbeProtocol.UNDO));
    for (Change change : changes) {
      if (wanted.contains(change.key) || wanted.contains(change.unit)) {
        restore(change.key, change.undo::run);
      }
    }
  }

  /** Last first, so that removing an element does not move those that are still to be removed. */
  private void assign() {
    Map<String, String> codes = job.pairs(ProbeProtocol.ASSIGN);
    List<String> keys = new ArrayList<>(codes.keySet());
    Heap now = along(keys, false);
    Collections.reverse(keys);
    for (String key : keys) {
      if (ProbeProtocol.EARLIER.equals(codes.get(key))) {
        restore(key, () -> now.copyFrom(Objects.requireNonNull(earlier), key));
        continue;
      }
      for (Slot slot : now.slotsAt(key)) {
        restore(key, () -> slot.set(Values.decode(Objects.requireNonNull(codes.get(key)))));
      }
    }
  }

  private void listResets() {
    String key = job.find(ProbeProtocol.WATCH);
    if (key != null) {
      List<Node> holders = along(Collections.singletonList(key), false).holdersOf(key);
      answers.add(new ResetMethods(holders, job.all(ProbeProtocol.HELPER)).answer());
    }
  }

  private void restore(String key, Step step) {
    try {
      step.run();
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      answers.add(new Message(ProbeProtocol.NOT_RESTORED).with("key", key));
    }
  }

  private synchronized void attempt(Step step) {
    try {
      step.run();
    } catch (ReflectiveOperationException | RuntimeException | LinkageError | OutOfMemoryError e) {
      heap = null;
      answers.add(new Message(ProbeProtocol.PROBLEM).with("text", e));
    }
    try (OutputStream out =
        new BufferedOutputStream(new FileOutputStream(job.get(ProbeProtocol.ANSWERS), true))) {
      for (Message answer : answers) {
        out.write(answer.encode());
      }
      answers.clear();
    } catch (IOException | SecurityException e) {
      // The missing answers say enough.
    }
  }
}
