package dev.isorun.internal.worker.clone.learn;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.CompilerThresholds;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Loads and links the classes that earlier forks used, and compiles their busy methods. It
 * initializes no class, so none of their code runs. The lists are hints: what cannot be loaded is
 * left to the clones, which then fail on it as a fresh JVM would.
 */
public final class Preloader {
  private static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();

  /** What this template and its parents have loaded ahead, other than the JDK's core. */
  private static final Set<String> PRELOADED = new HashSet<>();

  private final Message job;

  /** Call in each template before it does anything else. */
  public Preloader(Message job) {
    this.job = job;
    CloneLibrary.watchPreloaded(null, LOADER);
  }

  public boolean hasWork() {
    return job.flag("learned");
  }

  public void load() throws IOException {
    Set<Object> before = new HashSet<>(Arrays.asList(CloneLibrary.loadedClasses()));
    List<String> avoided = librariesThatInject();
    boolean jarsOnly = job.flag("jarsOnly");
    List<String> names = new ArrayList<>(job.all("load"));
    names.removeIf(
        name -> avoided.stream().anyMatch(name::startsWith) || (jarsOnly && isInDirectory(name)));
    SplitPackages split = new SplitPackages(LOADER);
    Set<String> ownJars = split.jarsOf(names);
    if (!ownJars.isEmpty()) {
      // Not only those packages: the project's other classes would bring them along.
      names.removeIf(name -> isInDirectory(name) || ownJars.contains(jarOf(name)));
    }
    List<Class<?>> loaded = new ArrayList<>();
    names.forEach(name -> loadInto(loaded, name));
    loaded.forEach(Preloader::link);
    for (Object any : CloneLibrary.loadedClasses()) {
      Class<?> type = (Class<?>) any;
      if (type.getClassLoader() == null && UsedCode.hasPlainName(type)) {
        // Otherwise each clone asks the class path's loader for it, and the compiler cannot see it.
        loadInto(loaded, type.getName());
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

  private static void loadInto(List<Class<?>> loaded, String name) {
    try {
      loaded.add(Class.forName(name, false, LOADER));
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

  /** Call after all loading, since a new subclass can make compiled code invalid. */
  public void compile() {
    Map<String, String> methods = job.pairs("compile");
    if (methods.isEmpty() || !job.flag("tuneCompiler") || !CloneLibrary.openCompiler()) {
      return;
    }
    Map<String, Class<?>> loaded = UsedCode.classesByName();
    CompilerThresholds.compilingAhead(
        () -> {
          methods.forEach(
              (name, own) -> {
                Class<?> type = loaded.get(name);
                if (type != null) {
                  CloneLibrary.compile(type, " " + safeToCompile(type, own) + " ");
                }
              });
          CloneLibrary.awaitCompiler();
        });
  }

  /** Leaves out those with {@link StaleReads}. Methods are separated by spaces. */
  private static String safeToCompile(Class<?> type, String methods) {
    if (type.getClassLoader() != LOADER) {
      return methods;
    }
    URL file = ClassFiles.find(type.getName());
    Set<String> busy = new HashSet<>(Arrays.asList(methods.split(" ", -1)));
    try {
      return file == null ? "" : String.join(" ", StaleReads.without(ClassFiles.read(file), busy));
    } catch (IOException | IllegalArgumentException e) {
      // Such as a version that ASM does not know.
      return "";
    }
  }

  /** Call last before the freeze. */
  public void watch() throws IOException, ReflectiveOperationException {
    TransformerWatch.start();
    if (!CloneLibrary.watchPreloaded(PRELOADED, LOADER)) {
      throw new IOException("this JVM does not show who defines classes");
    }
  }
}
