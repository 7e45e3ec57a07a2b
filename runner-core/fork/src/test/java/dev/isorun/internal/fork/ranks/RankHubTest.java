package dev.isorun.internal.fork.ranks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.ranks.RankChannel.Answer;
import dev.isorun.internal.fork.ranks.RankChannel.Call;
import dev.isorun.internal.fork.ranks.RankChannel.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The bootstrap channel, with a thread for each of three ranks. */
@Timeout(120)
class RankHubTest {
  private final Rendezvous rendezvous = new Rendezvous(3);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<RankChannel> ranks = new ArrayList<>();
  private Path file;
  private RankHub hub;

  @BeforeEach
  void connect(@TempDir Path directory) throws IOException {
    file = directory.resolve("bootstrap");
    hub = new RankHub(rendezvous, 3, false, file);
    for (int rank = 0; rank < 3; rank++) {
      ranks.add(new RankChannel(file, rank));
    }
  }

  @AfterEach
  void close() throws IOException {
    hub.close();
    threads.shutdownNow();
    assertThat(file).doesNotExist();
  }

  private Future<Reply> call(int rank, Call call, int root) {
    return threads.submit(() -> ranks.get(rank).call(call, root, ("of " + rank).getBytes(UTF_8)));
  }

  private List<Reply> callOnAll(Call call, int root) throws Exception {
    List<Future<Reply>> calls = Stream.of(2, 0, 1).map(rank -> call(rank, call, root)).toList();
    return List.of(calls.get(0).get(), calls.get(1).get(), calls.get(2).get());
  }

  private static List<String> values(Reply reply) {
    return reply.values().stream().map(bytes -> new String(bytes, UTF_8)).toList();
  }

  @Test
  void roundsStayApart() throws Exception {
    for (int round = 0; round < 60; round++) {
      assertThat(callOnAll(Call.ALL_GATHER, 0))
          .map(RankHubTest::values)
          .containsOnly(List.of("of 0", "of 1", "of 2"));
      assertThat(callOnAll(Call.BROADCAST, round % 3))
          .map(RankHubTest::values)
          .containsOnly(List.of("of " + round % 3));
    }
  }

  @Test
  void ranksInDifferentCallsAreTold() throws Exception {
    call(1, Call.BARRIER, 0);
    call(2, Call.BROADCAST, 2);

    assertThat(call(0, Call.BARRIER, 0).get().reason())
        .isEqualTo(
            "the ranks are out of step: rank 0 is in barrier, and rank 2 in broadcast from rank 2");
  }

  @Test
  void theFirstToLeaveIsNamedToThoseWhoWaitAndThoseWhoComeLater() throws Exception {
    Future<Reply> waiting = call(0, Call.BARRIER, 0);

    ranks.get(2).leave(RankChannel.Departure.SKIPPED, "no device");
    ranks.get(1).leave(RankChannel.Departure.FAILED, "its peer went away");

    assertThat(List.of(waiting.get(), call(1, Call.ALL_GATHER, 0).get()))
        .allMatch(reply -> reply.answer() == Answer.RELEASED)
        .map(Reply::reason)
        .containsOnly("released: rank 2 skipped first");
  }

  @Test
  void nobodyWaitsForARankThatHasPassed() throws Exception {
    Future<Reply> waiting = call(0, Call.BARRIER, 0);

    rendezvous.left(1, Verdict.of(Verdict.Kind.PASSED, null));

    assertThat(waiting.get().answer()).isEqualTo(Answer.REFUSED);
    assertThat(waiting.get().reason()).isEqualTo("rank 1 ended without reaching this barrier");
  }

  @Test
  void aPeerWithAnotherTokenIsNotHeard() throws Exception {
    List<String> lines = new ArrayList<>(Files.readAllLines(file));
    lines.set(0, "00".repeat(32));
    Path other = Files.write(file.resolveSibling("other"), lines);

    assertThatThrownBy(() -> new RankChannel(other, 0)).isInstanceOf(IOException.class);
    assertThat(callOnAll(Call.BARRIER, 0)).allMatch(reply -> reply.answer() == Answer.OK);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void listensOnLoopbackAndKeepsItsTokenFromOtherUsers() throws IOException {
    String port = ":%04X".formatted(Integer.parseInt(Files.readAllLines(file).get(1)));
    List<String> listening = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split(" +");
        if (fields[1].endsWith(port) && fields[3].equals("0A")) {
          listening.add(fields[1]);
        }
      }
    }

    assertThat(listening).isNotEmpty().allMatch(address -> address.endsWith("0100007F" + port));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }
}
