package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A fresh JVM that has started ahead of its fork, and waits to be told its tests. */
public final class SpareJvm implements WorkerStarter {
  /** The options with which a JVM opens no port, writes no file and runs no code as it starts. */
  private static final Pattern INERT =
      Pattern.compile(
          "(?s)|-D(?!com\\.sun\\.management|java\\.(system\\.class\\.loader|security\\.manager|nio\\.file\\.spi)).*"
              + "|-X(mx|ms|mn|ss)\\w+|-(ea|da|esa|enableassertions)(:.*)?|-server"
              + "|--(add-(opens|exports|reads)|enable-(native-access|preview))(=.*)?|[\\w./]+=[\\w.,-]+|ALL-UNNAMED"
              + "|-XX:([+-](Use\\w+|\\w+OnOutOfMemoryError|\\w+Compilation|EnableDynamicAgentLoading)|\\w+(Size|Level|Percentage)=.*)");

  private static final Duration END_LIMIT = Duration.ofSeconds(10);

  private final Fork waiting;
  private final ForkFiles files;

  private SpareJvm(Fork waiting, ForkFiles files) {
    this.waiting = waiting;
    this.files = files;
  }

  /** Whether the test that runs meanwhile cannot tell that such a JVM has started. */
  public static boolean isHarmless(Jvm jvm) {
    return jvm.wrapper().isEmpty()
        && jvm.environment().get(OperatingSystem.CURRENT.preloadVariable()) == null
        && jvm.options().stream().allMatch(INERT.asMatchPredicate());
  }

  /**
   * @param classList names the classes that such a JVM has loaded before, if that is known
   */
  public static SpareJvm start(
      Jvm jvm, @Nullable Path classList, WorkerStarter fresh, ForkHost host, ForkFiles files)
      throws IOException {
    Message job = new Message(Protocol.STAND_BY).with("classList", classList);
    return new SpareJvm(fresh.start(WorkerRequest.of(jvm, job), host, files), files);
  }

  /** The fork has to use these, since the JVM's output and options lead there already. */
  public ForkFiles files() {
    return files;
  }

  public boolean isAlive() {
    return waiting.tree().process().isAlive();
  }

  @Override
  public Fork start(WorkerRequest request, ForkHost host, ForkFiles own) throws IOException {
    JavaCommand.writeRequest(
        request,
        new Message(Protocol.SETUP),
        own,
        host.lifeline(),
        own.directory().resolve(Protocol.LATER_REQUEST_FILE));
    waiting.tree().process().getOutputStream().close();
    return waiting.watchedBy(host);
  }

  /** Ends it unused, and removes its files. */
  public void discard() {
    waiting.tree().process().destroyForcibly();
    try {
      waiting.await(END_LIMIT, END_LIMIT, event -> {});
    } catch (IOException e) {
      // It has been ended all the same.
    }
    FileTrees.delete(files.directory());
  }
}
