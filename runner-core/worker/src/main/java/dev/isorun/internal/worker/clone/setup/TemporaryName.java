package dev.isorun.internal.worker.clone.setup;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notices code that asks for the name of the temporary directory during a set-up. It may keep that
 * name, so that clones have to have the same directory.
 */
final class TemporaryName implements Runnable {
  /** Each clone updates the copies of the JDK and of Spring's mock servlet. A seed keeps none. */
  private static final Pattern UPDATED =
      Pattern.compile(
          "java\\.io\\.File\\$TempDirectory|java\\.nio\\.file\\.TempFileHelper"
              + "|sun\\.security\\.provider\\.SeedGenerator.*"
              + "|org\\.springframework\\.mock\\.web\\.MockServletContext");

  private static final Pattern PASSES_ON =
      Pattern.compile("(java|jdk|sun|dev\\.isorun\\.internal)\\..*");

  private volatile @Nullable String reader;

  /** The class that has asked; null if none has. */
  @Nullable String reader() {
    return reader;
  }

  @Override
  public void run() {
    for (StackTraceElement frame : Thread.currentThread().getStackTrace()) {
      String name = frame.getClassName();
      if (reader != null || UPDATED.matcher(name).matches()) {
        return;
      }
      if (!PASSES_ON.matcher(name).matches()) {
        reader = name;
      }
    }
  }
}
