package dev.isorun.internal.runner.overlap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.runner.support.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Forks that are {@link Actor}s meet, through the real library. */
@Tag("slow")
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OverlapsTest implements Log {
  private static Path program;

  private final List<String> told = new CopyOnWriteArrayList<>();
  private final Map<Actor, Overlaps.Attempt> running = new ConcurrentHashMap<>();
  private Path directory;
  private Path project;
  private ForkHost host;
  private Overlaps overlaps;
  private ServerSocket server;
  private int port;

  @BeforeAll
  static void compile(@TempDir Path directory) throws Exception {
    program = Actor.compile(directory);
  }

  @BeforeEach
  void open(@TempDir Path temporary) throws IOException {
    directory = temporary;
    project = Files.createDirectory(directory.resolve("project"));
    host = new ForkHost(Files.createDirectory(directory.resolve("run")));
    server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    port = server.getLocalPort();
    overlaps = newRun();
  }

  private Overlaps newRun(String... free) {
    if (overlaps != null) {
      overlaps.close();
    }
    return new Overlaps(host, project, List.of(free), directory.resolve("lessons"), this);
  }

  @AfterEach
  void close() throws IOException {
    for (Actor actor : running.keySet()) {
      counts(actor);
    }
    overlaps.close();
    host.close();
    server.close();
  }

  private static Party party(String name) {
    return new Party(name, name, null);
  }

  private Actor start(String name) throws IOException {
    return start(party(name), 0);
  }

  private Actor start(Party party, int discarded) throws IOException {
    Overlaps.Attempt attempt = overlaps.begin(party, discarded, true);
    Actor actor = new Actor(program, project, attempt.recording);
    running.put(actor, attempt);
    return actor;
  }

  /** Ends the fork. */
  private boolean counts(Actor actor) throws IOException {
    actor.close();
    try (Overlaps.Attempt attempt = running.remove(actor)) {
      return attempt.counts();
    }
  }

  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).isFalse();
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static void waitsAt(Actor actor, String command) throws IOException {
    await(actor.tries(command).recording::wasDelayed);
    assertThat(actor.hasAnswered()).isFalse();
  }

  private boolean arePlannedApart(String one, String other) {
    return overlaps.reachOf(() -> party(one)).meets(overlaps.reachOf(() -> party(other)));
  }

  @ParameterizedTest
  @CsvSource({
    "bind PORT, bind PORT, port PORT",
    "connect PORT, connect PORT, the server on port PORT",
    "overwrite out, read out, out",
    "read old, delete old, old",
    "append old, read old, old",
    "list ., append new, the directory .",
    "watch ., append new, the directory .",
    "mkdir made, overwrite made/new, the directory made/",
    "append new, look new, new",
    "memory /isorun-absent, memory /isorun-absent, /dev/shm/isorun-absent",
    "segment 7654321, segment 7654321, /dev/shm/System V memory 0074cbb1",
    "append old, measure old, old",
    "empty-log old, append old, old",
    "chmod shelf, look shelf/book, shelf/book",
    "system echo >out, look out, out"
  })
  void aForkThatHasChangedNothingIsStoppedBeforeItMeetsAnother(
      String first, String second, String place) throws IOException {
    Files.createFile(project.resolve("old"));
    Files.createDirectory(project.resolve("shelf"));
    Actor holder = start("a").does(first.replace("PORT", "" + port));
    Actor late = start("b").tries(second.replace("PORT", "" + port));

    await(late.recording::isStopped);

    assertThat(late.hasAnswered()).isFalse();
    assertThat(counts(late)).isFalse();
    assertThat(counts(holder)).isTrue();
    assertThat(told).containsExactly("forks take turns at " + place.replace("PORT", "" + port));
  }

  @Test
  void aForkThatHasChangedSomethingWaitsAndCounts() throws IOException {
    Actor holder = start("a").does("bind " + port);
    Actor late = start("b").does("change own");

    waitsAt(late, "bind " + port);
    assertThat(counts(holder)).isTrue();

    assertThat(late.answer()).isEqualTo("ok");
    assertThat(late.recording.waited()).isPositive().isEqualTo(late.recording.waited());
    assertThat(counts(late)).isTrue();
  }

  @Test
  void forksThatShareOnlyLogsAndWhatTheyReadDoNotMeet() throws IOException {
    Files.createFile(project.resolve("input"));
    String[] commands = {
      "read input", "append log", "overwrite last.log", "append-locked jacoco.exec", "bind 0"
    };

    List<Actor> both = List.of(start("a").does(commands), start("b").does(commands));

    for (Actor actor : both) {
      assertThat(actor.recording.wasDelayed()).isFalse();
      assertThat(counts(actor)).isTrue();
    }
    assertThat(told).isEmpty();
  }

  @Test
  void aPortAtWhichNobodyListensIsNoServer() throws IOException {
    try (Socket silent = new Socket()) {
      silent.bind(new InetSocketAddress("127.0.0.1", 0));
      for (Actor actor : List.of(start("a"), start("b"))) {
        assertThat(actor.tries("connect " + silent.getLocalPort()).answer())
            .isEqualTo("Connection refused");
        assertThat(actor.recording.isDiscarded()).isFalse();
      }
    }
  }

  @Test
  void aForkThatReadsWhatAnotherHasOverwrittenIsDiscarded() throws IOException {
    Actor reader = start("a").does("overwrite out");
    assertThat(counts(start("b").does("overwrite out"))).isTrue();

    assertThat(counts(reader.does("read out"))).isFalse();
    assertThat(told).containsExactly("forks take turns at out");
  }

  @Test
  void whatADiscardedAttemptHasMadeIsRemovedButForWhatOthersMayHaveWritten() throws IOException {
    Actor actor = start("a");
    actor.tries("look snapshot").answer();
    actor.does("overwrite snapshot", "mkdir made", "overwrite made/out", "change new");
    actor.does("append log", "overwrite last.log");
    actor.recording.discard();

    assertThat(counts(actor)).isFalse();
    assertThat(project.toFile().list()).containsExactlyInAnyOrder("log", "last.log");
  }

  @ParameterizedTest
  @CsvSource({"overwrite old", "delete old", "change old"})
  void aDiscardedAttemptIsStoppedBeforeItsFirstLastingChange(String change) throws IOException {
    Files.writeString(project.resolve("old"), "golden");
    Actor actor = start("a").does("read old");
    actor.recording.discard();
    actor.does("change new").tries(change);
    await(actor.recording::isStopped);
    assertThat(counts(actor)).isFalse();
    assertThat(project.toFile().list()).containsExactly("old");
    assertThat(project.resolve("old")).hasContent("golden");
  }

  @ParameterizedTest
  @CsvSource({
    "read old;overwrite old, old",
    "change old, old",
    "measure old;overwrite old,",
    "delete old;change new, new",
    "read old;append old, old",
    "append old;read old, old",
    "delete old,",
    "delete old;overwrite old;read old,",
    "change new,"
  })
  void whatADiscardedAttemptHasWrittenAndCannotTakeBackIsNamed(String changes, String leftover)
      throws IOException {
    Files.createFile(project.resolve("old"));
    Actor actor = start("a").does(changes.split(";"));
    Overlaps.Attempt attempt = running.get(actor);
    assertThat(attempt.hasLastingChange()).isEqualTo(changes.contains("old"));
    actor.recording.discard();
    assertThat(counts(actor)).isFalse();
    assertThat(attempt.leftover())
        .isEqualTo(leftover == null ? null : project.resolve(leftover).toString());
  }

  @ParameterizedTest
  @CsvSource({"overwrite old", "append old"})
  void aFailureOnWhatAnotherForkHasWrittenMeanwhileDoesNotStand(String write) throws IOException {
    Files.createFile(project.resolve("old"));
    Actor reader = start("a").does(write);
    Overlaps.Attempt attempt = running.get(reader);
    counts(start("b").does(write));

    assertThat(counts(reader.does("read old"))).isFalse();
    assertThat(attempt.leftover()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"look new", "change new"})
  void aSnapshotThatIsBegunByAppendingIsALastingChange(String findsNone) throws IOException {
    Actor actor = start("a");
    actor.tries(findsNone).answer();
    Overlaps.Attempt attempt = running.get(actor.does("append new"));
    assertThat(attempt.hasLastingChange()).isTrue();
    actor.recording.discard();

    assertThat(counts(actor)).isFalse();
    assertThat(attempt.leftover()).isEqualTo(project.resolve("new").toString());
  }

  @Test
  void aUsersSaveDuringADiscardedAttemptStays() throws IOException {
    Files.writeString(project.resolve("old"), "golden");
    Actor actor = start("a").does("read old", "overwrite old");
    Files.writeString(project.resolve("old"), "saved");
    actor.recording.discard();
    assertThat(counts(actor)).isFalse();
    assertThat(project.resolve("old")).hasContent("saved");
  }

  @Test
  void aForkThatMeasuresAFileTwiceIsDiscardedIfAnotherHasAppendedBetween() throws IOException {
    Files.createFile(project.resolve("log"));
    Actor measuring = start("a").does("measure log");
    assertThat(counts(start("b").does("append log"))).isTrue();
    assertThat(counts(measuring.does("measure log"))).isFalse();
  }

  @Test
  void aLockOnALogThatAWaitingForkHoldsEndsAsAnyOtherDeadlock() throws IOException {
    Files.createFile(project.resolve("x"));
    Files.createFile(project.resolve("y"));
    Actor holder = start("a").does("change x", "lock-log log");
    Actor other = start("b").does("change y");
    waitsAt(holder, "read y");
    other.tries("lock-log log");
    assertThat(holder.answer()).isEqualTo("ok");
    assertThat(counts(holder)).isFalse();
    assertThat(other.answer()).isEqualTo("ok");
  }

  @Test
  void aPoolWaitsForTheServerIfItsForkHasMadeALastingChange() throws IOException {
    Files.createFile(project.resolve("old"));
    Actor holder = start("a").does("connect " + port);
    Actor late = start("b").does("delete old");
    waitsAt(late, "&connect " + port);
    assertThat(counts(holder)).isTrue();
    assertThat(late.answer()).isEqualTo("ok");
    assertThat(counts(late)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "mv old new",
    "cp old new; echo >old",
    "cp old new; : <>old",
    "mv old new; cp new old"
  })
  void whatMayBeTheOnlyCopyOfAnOlderFileIsNotRemoved(String script) throws IOException {
    Files.writeString(project.resolve("old"), "precious");
    Actor actor = start("a").does("system " + script);
    actor.recording.discard();

    assertThat(counts(actor)).isFalse();
    assertThat(project.resolve("new")).hasContent("precious");
  }

  @Test
  void forksThatWaitForEachOtherAtFilesAreBothLetThroughAndDiscarded() throws IOException {
    Files.createFile(project.resolve("x"));
    Files.createFile(project.resolve("y"));
    Actor one = start("a").does("change x");
    Actor other = start("b").does("change y");

    waitsAt(one, "read y");
    other.tries("read x");

    await(() -> one.recording.isDiscarded() && other.recording.isDiscarded());
    assertThat(one.recording.isStopped() || other.recording.isStopped()).isFalse();
    assertThat(one.answer()).isEqualTo("ok");
    assertThat(other.answer()).isEqualTo("ok");
  }

  @Test
  void aDeadlockCostsOnlyTheForkThatCanBeStopped() throws IOException {
    Actor logs = start("a").does("append log", "bind " + port);
    Actor changes = start("b").does("change x");

    waitsAt(logs, "read x");
    changes.tries("bind " + port);

    await(logs.recording::isStopped);
    assertThat(counts(logs)).isFalse();
    assertThat(changes.answer()).isEqualTo("ok");
    assertThat(counts(changes)).isTrue();
  }

  @Test
  void aDeadlockAtAServerIsEndedByRefusingTheNewcomer() throws IOException {
    Files.createFile(project.resolve("x"));
    Actor client = start("a").does("connect " + port);
    Actor newcomer = start("b").does("change x");

    waitsAt(client, "read x");

    assertThat(newcomer.tries("connect " + port).answer()).isEqualTo("Connection refused");
    assertThat(counts(newcomer)).isFalse();
    assertThat(client.answer()).isEqualTo("ok");
    assertThat(counts(client)).isTrue();
  }

  /** Its tests would otherwise do their work on the server twice. */
  @Test
  void aForkWhosePoolWouldHaveToWaitNeverReachesTheServer() throws IOException {
    Actor holder = start("a").does("connect " + port);
    Actor late = start("b").does("change own");

    assertThat(late.tries("&connect " + port).answer()).isEqualTo("Connection refused");
    assertThat(counts(holder)).isTrue();

    assertThat(late.tries("connect " + port).answer()).isEqualTo("Connection refused");
    assertThat(counts(late.does("delete own"))).isFalse();
  }

  @Test
  void onlyTheClassesThatTheBuildRunsSideBySideMayMeet() throws IOException {
    start(new Party("A#one", "A", "core"), 0).does("change x");
    assertThat(counts(start(new Party("B#one", "B", "core"), 0).does("read x"))).isTrue();

    for (Party apart : List.of(new Party("A#two", "A", "core"), new Party("C#one", "C", "app"))) {
      Actor late = start(apart, 0).tries("read x");
      await(late.recording::isStopped);
      assertThat(counts(late)).isFalse();
    }
  }

  @Test
  void theUserCanLetForksMeetAtAPortOrBeneathALinkedDirectory() throws IOException {
    Files.createSymbolicLink(
        project.resolve("cache"), Files.createDirectory(directory.resolve("real")));
    overlaps = newRun("" + port, "cache");

    Actor one = start("a").does("connect " + port, "change cache/x", "change guarded");
    Actor other = start("b").does("connect " + port, "change cache/x");

    waitsAt(other, "read guarded");
    assertThat(counts(one)).isTrue();
    assertThat(told).containsExactly("forks take turns at guarded");
  }

  @Test
  void aForkThatWasDiscardedThreeTimesRunsAlone() throws Exception {
    Actor other = start("a");
    FutureTask<Actor> alone = new FutureTask<>(() -> start(party("b"), 3));
    Thread starter = new Thread(alone);
    starter.start();

    await(() -> starter.getState() == Thread.State.TIMED_WAITING);
    assertThat(alone.isDone()).isFalse();
    assertThat(counts(other)).isTrue();
    assertThat(counts(alone.get().does("change x"))).isTrue();
  }

  @Test
  void aMeetingIsRememberedUntilAForkNoLongerGoesThere() throws IOException {
    Actor holder = start("a").does("change x");
    Actor late = start("b").tries("read x");
    await(late.recording::isStopped);
    counts(late);
    counts(holder);

    overlaps = newRun();
    told.clear();
    assertThat(arePlannedApart("a", "b")).isTrue();
    assertThat(arePlannedApart("a", "c")).isFalse();
    counts(start("a").does("change x"));
    counts(start("b").does("read x"));
    assertThat(told).containsExactly("forks take turns at x");

    overlaps = newRun();
    assertThat(arePlannedApart("a", "b")).isTrue();
    counts(start("a").does("change y"));

    overlaps = newRun();
    assertThat(overlaps.reachOf(() -> party("b"))).isEqualTo(Reach.NONE);
  }

  @Test
  void aDamagedMemoryIsLearntAgain() throws IOException {
    Files.writeString(directory.resolve("lessons"), "fork\tid\ta\ttouch\t?x\n\0\0");
    overlaps = newRun();

    assertThat(overlaps.reachOf(() -> party("a"))).isEqualTo(Reach.NONE);
  }

  @Override
  public void info(String message) {
    told.add(message);
  }

  @Override
  public void warn(String message) {
    told.add(message);
  }

  @Override
  public void debug(String message) {}
}
