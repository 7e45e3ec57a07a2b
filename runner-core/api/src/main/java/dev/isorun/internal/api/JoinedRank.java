package dev.isorun.internal.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.api.Rank;
import dev.isorun.internal.fork.ranks.RankChannel;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** This JVM as a rank, connected to its parent. */
public final class JoinedRank implements Rank {
  private static @Nullable JoinedRank current;

  private final int index = number("ISORUN_RANK");
  private final RankChannel channel;
  private final Deque<AutoCloseable> deferred = new ConcurrentLinkedDeque<>();
  private final Set<Throwable> releases = ConcurrentHashMap.newKeySet();
  private volatile boolean inTest;

  private JoinedRank(String file) {
    try {
      this.channel = new RankChannel(Path.of(file), index);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "rank " + index + " cannot join its group: " + e.getMessage(), e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::releaseAtExit, "isorun-defer"));
  }

  static boolean isRank() {
    return System.getenv(RankChannel.FILE_VARIABLE) != null;
  }

  public static synchronized JoinedRank current() {
    if (current == null) {
      String file = System.getenv(RankChannel.FILE_VARIABLE);
      if (file == null) {
        throw new IllegalStateException(
            "this JVM is not a rank: give the test @Ranks, withRanks, or ranks in isorun.toml");
      }
      current = new JoinedRank(file);
    }
    return current;
  }

  private static int number(String variable) {
    return Integer.parseInt(requireNonNull(System.getenv(variable)));
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public int size() {
    return number("ISORUN_SIZE");
  }

  @Override
  public int localIndex() {
    return number("ISORUN_LOCAL_RANK");
  }

  @Override
  public int nodes() {
    return number("ISORUN_NODES");
  }

  @Override
  public Optional<String> mpi() {
    return Optional.ofNullable(System.getenv("ISORUN_MPI"));
  }

  @Override
  public void barrier() {
    call(RankChannel.Call.BARRIER, 0, null);
  }

  @Override
  public <T extends Serializable> T broadcast(int root, @Nullable T value) {
    if (root < 0 || root >= size()) {
      throw new IllegalArgumentException(
          "there is no rank " + root + " among " + size() + " to broadcast from");
    }
    return this.<T>call(
            RankChannel.Call.BROADCAST,
            root,
            root == index ? requireNonNull(value, "the root's value") : null)
        .get(0);
  }

  @Override
  public <T extends Serializable> List<T> allGather(T value) {
    return call(RankChannel.Call.ALL_GATHER, 0, value);
  }

  // The ranks run the same code, so what one sends has the type that the others expect.
  @SuppressWarnings("unchecked")
  private <T> List<T> call(RankChannel.Call call, int root, @Nullable T value) {
    try {
      RankChannel.Reply reply = channel.call(call, root, Wire.encode(value));
      if (reply.answer() == RankChannel.Answer.RELEASED) {
        throw released(reply.reason());
      }
      if (reply.answer() == RankChannel.Answer.REFUSED) {
        throw new IllegalStateException(reply.reason());
      }
      List<T> values = new ArrayList<>();
      for (byte[] bytes : reply.values()) {
        if (call != RankChannel.Call.BARRIER) {
          values.add((T) Wire.decode(bytes));
        }
      }
      return Collections.unmodifiableList(values);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A program has no JUnit to abort it, and may have none on its class path. */
  private RuntimeException released(String reason) {
    RuntimeException release = inTest ? Aborts.of(reason) : new IllegalStateException(reason);
    if (releases.isEmpty() && !inTest) {
      reportUncaughtRelease();
    }
    releases.add(release);
    return release;
  }

  /** Tells the parent if the program dies of its release, which its exit code cannot. */
  private void reportUncaughtRelease() {
    Thread.UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          if (isCausedByRelease(thrown)) {
            send(RankChannel.Departure.FAILED_BY_RELEASE, thrown);
          }
          if (usual != null) {
            usual.uncaughtException(thread, thrown);
          } else {
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            thrown.printStackTrace();
          }
        });
  }

  private boolean isCausedByRelease(Throwable thrown) {
    // The limit is for causes that form a cycle.
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .limit(100)
        .anyMatch(releases::contains);
  }

  @Override
  public <T extends AutoCloseable> T defer(T resource) {
    deferred.push(resource);
    return resource;
  }

  void beginTest() {
    inTest = true;
  }

  /** Releases the other ranks before any clean-up here, which may be slow or wait for them. */
  void leave(Throwable cause) {
    if (Aborts.isOne(cause)) {
      send(RankChannel.Departure.SKIPPED, cause);
    } else if (isCausedByRelease(cause)) {
      send(RankChannel.Departure.FAILED_BY_RELEASE, cause);
    } else {
      send(RankChannel.Departure.FAILED, cause);
    }
  }

  private void send(RankChannel.Departure why, Throwable cause) {
    try {
      channel.leave(why, String.valueOf(requireNonNullElse(cause.getMessage(), cause)));
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
  }

  /** Closes all that was deferred, and returns the first failure with the others suppressed. */
  @Nullable Throwable release() {
    Throwable first = null;
    for (AutoCloseable resource = deferred.poll(); resource != null; resource = deferred.poll()) {
      try {
        resource.close();
      } catch (Throwable e) {
        if (first == null) {
          first = e;
        } else if (first != e) {
          first.addSuppressed(e);
        }
      }
    }
    return first;
  }

  private void releaseAtExit() {
    Throwable failure = inTest ? null : release();
    if (failure != null) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  /** Keeps JUnit's classes from loading until they are needed. */
  private static final class Aborts {
    static RuntimeException of(String reason) {
      return new TestAbortedException(reason);
    }

    static boolean isOne(Throwable thrown) {
      return thrown instanceof TestAbortedException;
    }
  }
}
