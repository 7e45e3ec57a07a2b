package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.touch.RecorderLibrary;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The test class for which a Spring context was loaded, and none of whose code has run. Each clone
 * gives it the code that it has by then, so the context outlives an edit to its tests.
 */
final class UnusedClass {
  final String file;
  private final Class<?> type;

  private UnusedClass(Class<?> type, String file) {
    this.type = type;
    this.file = file;
  }

  /** Null if some of its code may have run, or it has no file of its own. */
  static @Nullable UnusedClass of(String name) throws IOException, ReflectiveOperationException {
    Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
    try {
      File root = new File(type.getProtectionDomain().getCodeSource().getLocation().toURI());
      return Internals.initializedClasses().containsKey(name) || !root.isDirectory()
          ? null
          : new UnusedClass(type, new File(root, name.replace('.', '/') + ".class").getPath());
    } catch (URISyntaxException e) {
      return null;
    }
  }

  void bringUpToDate() {
    if (!RecorderLibrary.redefine(type, file)) {
      // A fresh JVM takes over.
      Runtime.getRuntime().halt(1);
    }
  }
}
