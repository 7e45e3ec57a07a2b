package dev.isorun.internal.worker.clone.learn;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.CompilerThresholds;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Has the first compiler compile the busy methods of a job, in those classes that are loaded. */
final class AheadCompiler {
  private static final ClassLoader PLATFORM = ClassLoader.getSystemClassLoader().getParent();

  private final Message job;
  private final Map<Class<?>, String> methods = new LinkedHashMap<>();
  private final Collection<Class<?>> loaded;

  /**
   * @param own an application's class loader, or null
   */
  AheadCompiler(Message job, @Nullable ClassLoader own) throws IOException {
    this.job = job;
    Map<String, String> busy = job.pairs("compile");
    Map<String, Class<?>> byName =
        hasWork(job) ? UsedCode.classesByName(own) : Collections.emptyMap();
    this.loaded = byName.values();
    busy.forEach(
        (name, names) -> {
          Class<?> type = byName.get(name);
          if (type != null) {
            methods.put(type, names);
          }
        });
  }

  static boolean hasWork(Message job) {
    return job.find("compile") != null && job.flag("tuneCompiler") && CloneLibrary.openCompiler();
  }

  void compileInTemplate(long deadline) {
    compile(deadline, owner -> false);
  }

  /** Only after a set-up are any of the project's classes initialized. */
  void compileAfterSetUp(long deadline) throws IOException {
    List<Class<?>> classes = new ArrayList<>(loaded);
    classes.removeIf(AheadCompiler::isOfJdk);
    compile(deadline, new FoldedConstants(classes)::mayFoldFieldOf);
  }

  private void compile(long deadline, Predicate<String> folded) {
    if (methods.isEmpty()) {
      return;
    }
    CompilerThresholds.forCompilingAhead(job.number("compiledCodeMs"));
    CompilerThresholds.raise();
    methods.forEach(
        (type, names) -> {
          if (System.nanoTime() - deadline < 0) {
            CloneLibrary.compile(type, " " + safeToCompile(type, names, folded) + " ");
          }
        });
    CloneLibrary.awaitCompiler();
  }

  private static boolean isOfJdk(Class<?> type) {
    return type.getClassLoader() == null || type.getClassLoader() == PLATFORM;
  }

  /** Leaves out those with {@link StaleReads}. Methods are separated by spaces. */
  private static String safeToCompile(Class<?> type, String methods, Predicate<String> folded) {
    if (isOfJdk(type)) {
      return methods;
    }
    URL file = type.getClassLoader().getResource(type.getName().replace('.', '/') + ".class");
    Set<String> busy = new HashSet<>(Arrays.asList(methods.split(" ", -1)));
    try {
      return file == null
          ? ""
          : String.join(" ", StaleReads.without(ClassFiles.read(file), busy, folded));
    } catch (IOException | IllegalArgumentException e) {
      // Such as a version that ASM does not know.
      return "";
    }
  }
}
