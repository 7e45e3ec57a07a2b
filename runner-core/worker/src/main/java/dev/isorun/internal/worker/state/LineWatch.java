package dev.isorun.internal.worker.state;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.nio.file.Files;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line at which a value last changed, however it was changed: directly, by a library, or
 * by reflection. The runner has put calls to {@link #before} and {@link #after} around each call
 * and store in the classes of one test, and the value is read at each.
 */
public final class LineWatch {
  /** A line in a loop is checked this often, and after that ever more rarely. */
  private static final int CHECKS_PER_LINE = 24;

  private static volatile @Nullable LineWatch active;

  private final Supplier<@Nullable Object[]> value;
  private final Map<String, Integer> visits = new HashMap<>();
  private final Thread testThread = Thread.currentThread();
  private @Nullable Object[] last;

  /** The line that is running, or that has run without being checked. */
  private @Nullable String unchecked;

  private @Nullable String changedAt;
  private boolean changed;

  private LineWatch(Supplier<@Nullable Object[]> value) {
    this.value = value;
    this.last = value.get();
  }

  /** Has the classes that are in {@code directory}, by binary name, load from there. */
  static ClassFileTransformer replacing(File directory) {
    Set<String> names = new HashSet<>(Arrays.asList(Objects.requireNonNull(directory.list())));
    return new ClassFileTransformer() {
      @Override
      public byte @Nullable [] transform(
          @Nullable ClassLoader loader,
          @Nullable String internalName,
          @Nullable Class<?> redefined,
          @Nullable ProtectionDomain domain,
          byte[] bytes) {
        String name = internalName == null ? "" : internalName.replace('/', '.');
        try {
          return redefined == null && names.contains(name)
              ? Files.readAllBytes(new File(directory, name).toPath())
              : null;
        } catch (IOException e) {
          return null;
        }
      }
    };
  }

  static LineWatch start(Supplier<@Nullable Object[]> value) {
    LineWatch watch = new LineWatch(value);
    active = watch;
    return watch;
  }

  /** The last line that changed it, as in a stack trace. Null if other code did so last. */
  synchronized @Nullable String stop() {
    active = null;
    check(unchecked);
    return changedAt;
  }

  /** Whether any code has changed it. Call after {@link #stop}. */
  synchronized boolean sawChange() {
    return changed;
  }

  /** Called before an instruction of this line. */
  public static void before(String line) {
    LineWatch watch = active;
    if (watch != null) {
      watch.visit(line, false);
    }
  }

  /** Called after it, unless it threw. */
  public static void after(String line) {
    LineWatch watch = active;
    if (watch != null) {
      watch.visit(line, true);
    }
  }

  private synchronized void visit(String line, boolean hasRun) {
    // Thread locals look different from another thread.
    if (Thread.currentThread() != testThread) {
      return;
    }
    int count = visits.merge(line, 1, Integer::sum);
    if (count > CHECKS_PER_LINE && Integer.bitCount(count) > 1) {
      unchecked = line;
      return;
    }
    check(hasRun ? line : unchecked);
    unchecked = hasRun ? null : line;
  }

  private void check(@Nullable String line) {
    try {
      @Nullable Object[] now = value.get();
      if (!Values.same(last, now)) {
        last = now;
        changedAt = line;
        changed = true;
      }
    } catch (RuntimeException | LinkageError e) {
      // The test must not notice the watch. The next check may be able to read the value.
    }
  }
}
