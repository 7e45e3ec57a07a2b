package dev.isorun.internal.transport.ffi;

import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.function.Consumer;

/** Releases several native resources, so that one failure does not leak the rest. */
public final class Cleanup {
  private Cleanup() {}

  /** Works on a copy, since closing usually removes the item from its list. */
  public static <T> void all(List<? extends T> items, Consumer<T> close) {
    TransportException first = null;
    for (T item : List.copyOf(items)) {
      try {
        close.accept(item);
      } catch (TransportException e) {
        if (first == null) {
          first = e;
        } else {
          first.addSuppressed(e);
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  public static void inOrder(Runnable... steps) {
    all(List.of(steps), Runnable::run);
  }
}
