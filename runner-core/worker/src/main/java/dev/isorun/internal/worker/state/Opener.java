package dev.isorun.internal.worker.state;

import java.lang.reflect.AccessibleObject;
import java.util.function.Consumer;

/**
 * Loaded by a class loader of its own, so that the JDK can be opened to it alone: opening it to the
 * class path would change what the tests can do.
 */
public final class Opener implements Consumer<AccessibleObject> {
  @Override
  public void accept(AccessibleObject member) {
    member.setAccessible(true);
  }
}
