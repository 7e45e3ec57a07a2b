package dev.isorun.internal.worker.clone.learn;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.CompilerThresholds;
import dev.isorun.internal.worker.protocol.LearnedNames;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Loads and links the classes that earlier forks used, and compiles their busy methods. It
 * initializes no class, so none of their code runs. The lists are hints: what cannot be loaded is
 * left to the clones, which then fail on it as a fresh JVM would.
 */
public final class Preloader {
  private static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();

  /** What this template and its parents have loaded ahead, other than the JDK's core. */
  private static final Set<String> PRELOADED = ConcurrentHashMap.newKeySet();

  private static final int MOST_THREADS = 4;
  private static final long LINKING_LIMIT_MS = 300;

  private final Message job;
  private @Nullable ClassLoader ownLoader;

  public Preloader(Message job) {
    this.job = job;
  }

  /** Call in a warm template before it does anything else, since no test runs there. */
  public void stopWatching() {
    CloneLibrary.watchPreloaded(null, LOADER);
  }

  public boolean hasWork() {
    return job.flag("learned");
  }

  /**
   * Does the work in a set-up that has ended, and watches from then on, whether it freezes or not.
   * Nothing is loaded where an unknown agent would see it.
   *
   * @param own the application's class loader, or null if it uses the class path's
   */
  public void loadAfterSetUp(@Nullable ClassLoader own, long limitMs)
      throws IOException, ReflectiveOperationException {
    // Classes are watched by name, and that loader has its own copies of some on the class path.
    ownLoader = PRELOADED.isEmpty() ? own : null;
    TransformerWatch.check();
    if (hasWork() && !TransformerWatch.hasUnknownTransformer() && startWatching()) {
      try {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(limitMs);
        load(deadline, 1, type -> {});
        new AheadCompiler(job, ownLoader).compileAfterSetUp(deadline);
      } catch (IOException | RuntimeException e) {
        // It has loaded what it must not, or has not noted what it has loaded, so the fork starts
        // again without.
        CloneLibrary.giveUpPreloaded();
      }
    }
  }

  public void load() throws IOException {
    if (AheadCompiler.hasWork(job)) {
      CompilerThresholds.forCompilingAhead(job.number("compiledCodeMs"));
    }
    TestMethods tests = new TestMethods(LifecycleSearches.connect());
    load(
        never(),
        Math.min(Runtime.getRuntime().availableProcessors(), MOST_THREADS),
        type -> {
          if (type.getClassLoader() == LOADER && isInDirectory(type.getName())) {
            tests.prepare(type);
          }
        });
  }

  private static long never() {
    return System.nanoTime() + TimeUnit.DAYS.toNanos(1);
  }

  /** In a set-up, a new thread would run the project's code for inheritable thread-locals. */
  private void load(long deadline, int threads, Consumer<Class<?>> afterLinking)
      throws IOException {
    Set<Object> before = new HashSet<>(Arrays.asList(CloneLibrary.loadedClasses()));
    List<String> avoided = librariesThatInject();
    boolean jarsOnly = job.flag("jarsOnly");
    Set<String> listed = new LinkedHashSet<>(job.all("load"));
    Set<String> names = new LinkedHashSet<>();
    listed.forEach(name -> names.add(LearnedNames.classOf(name)));
    names.removeIf(
        name -> avoided.stream().anyMatch(name::startsWith) || (jarsOnly && isInDirectory(name)));
    SplitPackages split = new SplitPackages(LOADER);
    Set<String> ownJars = split.jarsOf(new ArrayList<>(names));
    if (!ownJars.isEmpty()) {
      // Not only those packages: the project's other classes would bring them along.
      names.removeIf(name -> isInDirectory(name) || ownJars.contains(jarOf(name)));
    }
    Queue<Class<?>> loaded = new ConcurrentLinkedQueue<>();
    WorkList.drain(
        new ConcurrentLinkedQueue<>(names),
        threads,
        deadline,
        name -> {
          if (listed.contains(name) || listed.contains(LearnedNames.PROXY_OF + name)) {
            loadInto(loaded, name, LOADER);
          }
          if (listed.contains(LearnedNames.OWN + name) && ownLoader != null && !jarsOnly) {
            loadInto(loaded, name, ownLoader);
          }
        });
    WorkList.drain(
        loaded,
        threads,
        deadline,
        type -> {
          link(type);
          if (listed.contains(LearnedNames.PROXY_OF + type.getName())) {
            generateProxy(type);
          }
          afterLinking.accept(type);
        });
    for (Object any : CloneLibrary.loadedClasses()) {
      Class<?> type = (Class<?>) any;
      if (type.getClassLoader() == null && UsedCode.hasPlainName(type)) {
        // Otherwise each clone asks the class path's loader for it, and the compiler cannot see it.
        loadInto(loaded, type.getName(), LOADER);
      }
      if (!before.contains(type) && UsedCode.hasPlainName(type)) {
        PRELOADED.add(type.getName());
        if (type.getClassLoader() == LOADER
            && ((jarsOnly && isInDirectory(type.getName())) || split.holds(type.getName()))) {
          throw new IOException("another class has made it load " + type.getName());
        }
      }
    }
  }

  /**
   * The packages of agents that put some of their own classes on the boot class path. Those must
   * not be found on the ordinary one first.
   */
  private List<String> librariesThatInject() {
    List<String> packages = new ArrayList<>();
    for (String name : job.all("injected")) {
      if (ClassFiles.exists(name)) {
        packages.add(name.replaceFirst("^((?:[^.]+\\.){1,3}).*", "$1"));
      }
    }
    return packages;
  }

  private static boolean isInDirectory(String name) {
    URL file = ClassFiles.find(name);
    return file != null && file.getProtocol().equals("file");
  }

  private static String jarOf(String name) {
    return SplitPackages.jarOf(String.valueOf(ClassFiles.find(name)));
  }

  private static void loadInto(Queue<Class<?>> loaded, String name, ClassLoader loader) {
    try {
      loaded.add(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | LinkageError | SecurityException e) {
      // It is gone, or was generated.
    }
  }

  /** Reflection links a class, which verifies it. */
  private static void link(Class<?> type) {
    try {
      requireNonNull(type.isInterface() ? type.getFields() : type.getConstructors());
    } catch (LinkageError | SecurityException e) {
      // The JVM tries again when a clone needs it.
    }
  }

  /** Without an instance, which would initialize the annotation's type. */
  @SuppressWarnings("deprecation")
  private static void generateProxy(Class<?> annotation) {
    try {
      requireNonNull(Proxy.getProxyClass(annotation.getClassLoader(), annotation));
    } catch (IllegalArgumentException | LinkageError | SecurityException e) {
      // It is no interface any more, or a member's type is missing.
    }
  }

  /** Call after all loading, since a new subclass can make compiled code invalid. */
  public void compile() throws IOException {
    new AheadCompiler(job, null).compileInTemplate(never());
  }

  /** Call after compiling, so that it also binds the calls in the JDK's newly compiled code. */
  public void linkCallSites() {
    CallSiteShapes shapes = new CallSiteShapes();
    for (String name : job.all("load")) {
      parse(name, shapes::addThoseOf);
    }
    for (String copy : job.all("copy")) {
      parse(() -> Base64.getDecoder().decode(copy), shapes::addThoseOf);
    }
    shapes.link(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LINKING_LIMIT_MS));
  }

  /** Leaves out the JDK's classes. */
  private static void parse(String name, Consumer<ClassReader> reader) {
    URL file = ClassFiles.find(name);
    if (file != null && !file.getProtocol().equals("jrt")) {
      parse(() -> ClassFiles.read(file), reader);
    }
  }

  private static void parse(Callable<byte[]> file, Consumer<ClassReader> reader) {
    try {
      reader.accept(new ClassReader(file.call()));
    } catch (Exception | LinkageError e) {
      // Such as a version that ASM does not know, or a member whose type is missing.
    }
  }

  /** Call last before the freeze. */
  public void watch() throws IOException, ReflectiveOperationException {
    if (!startWatching()) {
      throw new IOException("it would not show if a test could tell");
    }
  }

  private boolean startWatching() throws IOException, ReflectiveOperationException {
    TransformerWatch.start();
    return CloneLibrary.watchPreloaded(PRELOADED, ownLoader == null ? LOADER : null);
  }
}
