package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a JVM from one {@link Round} to the next, and answers its offers of a rerun. */
final class Rounds implements Fork.Observer {
  private final ForkFiles files;
  private final TestFork.Listener listener;
  private Round current;
  private long earlierTestMs;
  private @Nullable List<Target> leftByFirst;

  Rounds(List<Target> targets, ForkFiles files, TestFork.Listener listener) {
    this.files = files;
    this.listener = listener;
    this.current = new Round(targets, files, listener);
  }

  Round current() {
    return current;
  }

  /** The report of the whole JVM. A test that a rerun did not get to keeps its failure. */
  TestFork.Report report(Exit exit, List<Target> leftByLast) {
    return new TestFork.Report(
        exit,
        requireNonNullElse(leftByFirst, leftByLast),
        earlierTestMs + current.tracker.testMs());
  }

  @Override
  public void on(Message event) {
    if (event.type().equals(Protocol.HELLO) && event.find("pid") != null) {
      listener.running(event.number("pid"));
    }
    current.on(event);
    try {
      if (event.type().equals(Protocol.OFFERS_RERUN)) {
        answer(listener.takesRerun() && !current.tracker.isBroken() ? nextRound(event) : List.of());
      } else if (event.type().equals(CloneProtocol.OFFERS_CLASS)) {
        List<Target> rest = listener.takeRestOfClass();
        answer(rest.isEmpty() ? rest : current.add(rest));
      } else if (event.type().equals(CloneProtocol.ABANDONS)) {
        if (event.flag("application")) {
          listener.takeRestOfClass();
        }
        requireNonNull(files.recording()).discard();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Target> nextRound(Message offer) throws IOException {
    leftByFirst = requireNonNullElse(leftByFirst, current.tracker.closeAt(offer));
    current.revise(replay -> replay.closeAt(offer));
    earlierTestMs += current.tracker.testMs();
    List<Target> again = listener.beginRerun();
    current = current.next(again, offer);
    return again;
  }

  private void answer(List<Target> again) throws IOException {
    Path draft = files.directory().resolve(Protocol.RERUN_FILE + ".new");
    try (OutputStream out = Files.newOutputStream(draft)) {
      for (Message batch : Target.batches(again)) {
        out.write(batch.encode());
      }
    }
    Files.move(draft, draft.resolveSibling(Protocol.RERUN_FILE), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void waiting(Duration sinceProgress) {
    TestInfo running = current.tracker.running();
    if (running != null) {
      listener.waiting(running, sinceProgress);
    }
  }
}
