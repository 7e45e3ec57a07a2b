package dev.isorun.internal.runner.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a function over a list on a few threads. */
public final class Parallel {
  private Parallel() {}

  /** As {@link #map}, for work that has no result. */
  public static <T> void forEach(List<T> inputs, int threads, Consumer<T> action) {
    map(
        inputs,
        threads,
        input -> {
          action.accept(input);
          return input;
        });
  }

  /** Keeps the order. After a failure nothing more is begun, and the first is thrown. */
  public static <T, R> List<R> map(List<T> inputs, int threads, Function<T, R> function) {
    if (inputs.size() <= 1 || threads <= 1) {
      return inputs.stream().map(function).toList();
    }
    Map<Integer, R> results = new ConcurrentHashMap<>();
    AtomicInteger next = new AtomicInteger();
    onThreads(
        Math.min(threads, inputs.size()),
        thread -> {
          for (int i = next.getAndIncrement(); i < inputs.size(); i = next.getAndIncrement()) {
            results.put(i, function.apply(inputs.get(i)));
          }
        },
        () -> next.set(inputs.size()));
    return List.copyOf(new TreeMap<>(results).values());
  }

  /**
   * Runs the task once on each of {@code count} threads, numbered from 1, and waits for all.
   *
   * @param onFailure has to make the tasks end, after a failure or when this thread is interrupted;
   *     the first failure is then thrown
   */
  public static void onThreads(int count, Consumer<Integer> task, Runnable onFailure) {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 1; i <= count; i++) {
      int number = i;
      Thread thread = new Thread(() -> task.accept(number), "isorun-" + number);
      thread.setUncaughtExceptionHandler(
          (failed, e) -> {
            failure.compareAndSet(null, e);
            onFailure.run();
          });
      thread.start();
      threads.add(thread);
    }
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          onFailure.run();
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (failure.get() instanceof RuntimeException e) {
      throw e;
    }
    if (failure.get() instanceof Error e) {
      throw e;
    }
  }
}
