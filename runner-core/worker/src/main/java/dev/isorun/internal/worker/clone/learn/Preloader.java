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
    List<Class<?>> loaded = new ArrayList<>();
    for (String name : job.all("load")) {
      if (avoided.stream().noneMatch(name::startsWith) && !(jarsOnly && isInDirectory(name))) {
        loadInto(loaded, name);
      }
    }
    loaded.forEach(Preloader::link);
    for (Object any : CloneLibrary.loadedClasses()) {
      Class<?> type = (Class<?>) any;
      if (type.getClassLoader() == null && UsedCode.hasPlainName(type)) {
        // Otherwise each clone asks the class path's loader for it, and the compiler cannot see it.
        loadInto(loaded, type.getName());
      }
      if (!before.contains(type) && UsedCode.hasPlainName(type)) {
        PRELOADED.add(type.getName());
        if (jarsOnly && type.getClassLoader() == LOADER && isInDirectory(type.getName())) {
          throw new IOException("a jar has made it load " + type.getName());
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
    URL file = LOADER.getResource(name.replace('.', '/') + ".class");
    return file != null && file.getProtocol().equals("file");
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
                  CloneLibrary.compile(type, " " + own + " ");
                }
              });
          CloneLibrary.awaitCompiler();
        });
  }

  /** Call last before the freeze. */
  public void watch() throws IOException, ReflectiveOperationException {
    TransformerWatch.start();
    if (!CloneLibrary.watchPreloaded(PRELOADED, LOADER)) {
      throw new IOException("this JVM does not show who defines classes");
    }
  }
}
