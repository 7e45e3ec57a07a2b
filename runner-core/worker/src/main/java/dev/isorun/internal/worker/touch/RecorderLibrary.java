package dev.isorun.internal.worker.touch;

import java.io.File;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * The methods of the C library that records what this fork touches. The runner has preloaded it.
 */
public final class RecorderLibrary {
  /** Who is acting, which decides what it means when a setting is read or set. */
  public enum Phase {
    TESTING,
    /** A template warms up. It may cache what it reads, so a clone would set that too late. */
    WARMING,
    /** Nothing counts. */
    ISORUN
  }

  private static boolean warming;

  private RecorderLibrary() {}

  /** Call first, on the thread that runs the tests. Returns whether the library is there. */
  static boolean bind() {
    // The library sees this path go by.
    new File("/proc/self/isorun-bind/".concat(RecorderLibrary.class.getName())).exists();
    try {
      enter(Phase.TESTING);
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }

  public static void enter(Phase next) {
    setPhase(next.ordinal());
    warming = next == Phase.WARMING;
  }

  static boolean isWarming() {
    return warming;
  }

  private static native void setPhase(int next);

  /** A clone that sets what its template has cached may be ended here. */
  static native void noteSetting(String name, boolean isProperty, boolean isSet);

  /**
   * From now on notes which of the project's methods are executed. Call once, before any of its
   * classes loads. A JVM in which this fails leaves no record.
   */
  public static native void startProbes(String directory);

  /** If probes are on, gives a class the code that its file has now. False if that has failed. */
  public static native boolean redefine(Class<?> type, String file);

  /** Whether a test has changed the environment from native code. */
  static native boolean variableWasSet();

  /** Like {@code setAccessible(true)}, but without opening a module to the tests. */
  public static native void open(AccessibleObject member);

  /**
   * Returns the object that a field holds, and replaces it unless {@code value} is null. The field
   * may be private or final.
   *
   * @param owner the class, for a static field
   */
  public static native Object swap(Object owner, Field field, @Nullable Object value);
}
