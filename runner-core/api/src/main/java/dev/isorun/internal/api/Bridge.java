package dev.isorun.internal.api;

import java.util.List;
import org.junit.platform.engine.TestDescriptor;

/**
 * The entry point that workers of every release call by reflection. Its name and signature never
 * change.
 */
public final class Bridge {
  private Bridge() {}

  /** What a {@code TestDescriptor} says of its fork: names and values in turn, or nothing. */
  public static List<String> declarationsOf(Object test) {
    return Declarations.of((TestDescriptor) test);
  }
}
