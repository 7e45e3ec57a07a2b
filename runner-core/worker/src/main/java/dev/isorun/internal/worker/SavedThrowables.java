package dev.isorun.internal.worker;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;

/** Hands a test's throwable itself to a parent that has the test's classes too. */
public final class SavedThrowables {
  /** The system property that names the directory for them. Without it, none is saved. */
  public static final String DIRECTORY = "isorun.throwables";

  private SavedThrowables() {}

  /** The file that holds the throwable with this stack trace. */
  public static File file(File directory, String trace) {
    return new File(directory, "thrown-" + trace.length() + "-" + trace.hashCode());
  }

  static void save(Throwable thrown, String trace) {
    try {
      String directory = System.getProperty(DIRECTORY);
      if (directory != null) {
        try (ObjectOutputStream out =
            new ObjectOutputStream(new FileOutputStream(file(new File(directory), trace)))) {
          out.writeObject(thrown);
        }
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      // The parent then uses the stack trace's text instead.
    }
  }
}
