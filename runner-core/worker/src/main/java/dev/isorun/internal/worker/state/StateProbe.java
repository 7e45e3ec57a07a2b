package dev.isorun.internal.worker.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.worker.Message;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes the snapshots, and restores the state, that a fork's job asks for. */
public final class StateProbe {
  private static final int VALUES_PER_ROOT = 2000;
  private static final int VALUES_PER_SNAPSHOT = 200_000;

  /** Once a snapshot is full, every further root still shows its own value and size. */
  private static final int LEAST_VALUES = 10;

  private final Message job;
  private final File directory;
  private final Map<String, Capture> captures = new HashMap<>();
  private final Map<String, @Nullable Object> lastValues = new HashMap<>();
  private @Nullable Memory memory;

  /** Something that may fail in any way, since tests can leave the JVM in any state. */
  private interface Step {
    void run(Memory memory) throws IOException, ReflectiveOperationException;
  }

  public StateProbe(Message job) {
    this.job = job;
    this.directory = new File(job.get(ProbeProtocol.DIRECTORY));
    attempt(ready -> job.all(ProbeProtocol.INITIALIZE).forEach(StateProbe::initialize));
  }

  private static void initialize(String className) {
    try {
      Class.forName(className, true, ClassLoader.getSystemClassLoader());
    } catch (ClassNotFoundException | LinkageError | AssertionError e) {
      // It then has no value to go back to.
    }
  }

  /** Call before the first test. */
  public void start() {
    attempt(
        memory -> {
          snapshot(ProbeProtocol.START, memory);
          for (String name : job.all(ProbeProtocol.REWIND)) {
            find(name, memory).ifPresent(root -> captures.put(name, new Capture(root, memory)));
          }
        });
  }

  /** Call between the suspects and the subject. */
  public void before() {
    attempt(
        memory -> {
          snapshot(ProbeProtocol.BEFORE, memory);
          boolean restored = true;
          for (String name : job.all(ProbeProtocol.REWIND)) {
            Capture capture = captures.get(name);
            restored &= capture != null && capture.restore();
          }
          List<String> words = job.all(ProbeProtocol.ASSIGN);
          for (int i = 0; i < words.size(); i += 3) {
            restored &= assign(words.get(i), words.get(i + 1), words.get(i + 2), memory);
          }
          if (restored) {
            new File(directory, ProbeProtocol.RESTORED).createNewFile();
          }
        });
  }

  /** Call after the last test. */
  public void end() {
    attempt(memory -> snapshot(ProbeProtocol.END, memory));
  }

  private synchronized void attempt(Step step) {
    try {
      if (memory == null) {
        memory = new Memory(Agent.instrumentation());
      }
      step.run(memory);
    } catch (IOException
        | ReflectiveOperationException
        | RuntimeException
        | LinkageError
        | OutOfMemoryError e) {
      try (OutputStream out = new FileOutputStream(new File(directory, ProbeProtocol.PROBLEM))) {
        out.write(e.toString().getBytes(UTF_8));
      } catch (IOException | SecurityException again) {
        // The missing answer says enough.
      }
    }
  }

  private static boolean assign(String name, String path, String code, Memory memory)
      throws ReflectiveOperationException {
    Root root = find(name, memory).orElse(null);
    if (root != null) {
      for (Walk.Node node : new Walk(root, memory, VALUES_PER_ROOT).nodes) {
        if (node.path.equals(path) && node.slot != null) {
          node.slot.set(Values.decode(code));
          return true;
        }
      }
    }
    return false;
  }

  private static Optional<Root> find(String name, Memory memory) {
    if (name.startsWith(Root.PROPERTY)) {
      return Optional.of(Root.property(name.substring(Root.PROPERTY.length())));
    }
    Set<String> owner = Collections.singleton(name.substring(0, name.lastIndexOf('.')));
    return roots(owner, memory).stream().filter(root -> root.name.equals(name)).findFirst();
  }

  private static List<Root> roots(Set<String> onlyClasses, Memory memory) {
    List<Root> roots = Root.ofJvm(memory);
    System.getProperties().stringPropertyNames().forEach(key -> roots.add(Root.property(key)));
    Map<String, Class<?>> classes = new TreeMap<>();
    for (Class<?> type : Agent.instrumentation().getAllLoadedClasses()) {
      boolean wanted = onlyClasses.isEmpty() || onlyClasses.contains(type.getName());
      if (wanted && isUsers(type) && memory.isInitialized(type)) {
        classes.merge(
            type.getName(),
            type,
            (first, second) ->
                second.getClassLoader() == ClassLoader.getSystemClassLoader() ? second : first);
      }
    }
    classes.values().forEach(type -> roots.addAll(Root.of(type, memory)));
    return roots;
  }

  private static boolean isUsers(Class<?> type) {
    return !type.isArray()
        && !Values.isJdk(type)
        && !type.isSynthetic()
        && !Values.isNoise(type)
        && !Proxy.isProxyClass(type)
        && !type.getName().contains("$MockitoMock");
  }

  private void snapshot(String moment, Memory memory) throws IOException {
    if (!job.all(ProbeProtocol.SNAPSHOT).contains(moment)) {
      return;
    }
    File partial = new File(directory, moment + ".part");
    try (OutputStream out = new BufferedOutputStream(new FileOutputStream(partial))) {
      int left = VALUES_PER_SNAPSHOT;
      for (Root root : roots(new HashSet<>(job.all(ProbeProtocol.ONLY_CLASS)), memory)) {
        Walk walk = new Walk(root, memory, Math.max(LEAST_VALUES, Math.min(left, VALUES_PER_ROOT)));
        left -= walk.nodes.size();
        out.write(describe(root, walk).encode());
      }
    }
    partial.renameTo(new File(directory, moment));
  }

  private Message describe(Root root, Walk walk) {
    Object value = walk.nodes.get(0).value;
    boolean known = lastValues.containsKey(root.name);
    boolean replaced =
        lastValues.put(root.name, value) != value && known && !Values.isSimple(value);
    Message line =
        new Message(ProbeProtocol.ROOT).with("name", root.name).with("replaced", replaced);
    if (root.field != null) {
      line.with("class", root.field.getDeclaringClass().getName());
      line.with("final", Modifier.isFinal(root.field.getModifiers()));
    }
    for (Walk.Node node : walk.nodes) {
      String code = node.slot == null ? ProbeProtocol.NO_SLOT : Values.encode(node.value);
      line.withAll(
          "value",
          Arrays.asList(
              node.path, node.parent, node.text, code == null ? ProbeProtocol.NO_CODE : code));
    }
    return line;
  }
}
