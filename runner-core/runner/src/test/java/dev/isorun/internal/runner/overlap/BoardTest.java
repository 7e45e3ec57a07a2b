package dev.isorun.internal.runner.overlap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.touch.Board;
import dev.isorun.internal.fork.touch.LoggedTouch;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.TouchRecorder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The library's filter has to agree with {@link Touch#meets}, or a meeting would go unnoticed. */
@Tag("slow")
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BoardTest {
  private static final List<String> ON_FILES =
      List.of("look", "read", "append", "overwrite", "change", "delete");

  @TempDir Path directory;

  @Test
  void ofTwoForksThatMeetTheLaterAsks() throws Exception {
    Path program = Actor.compile(directory);
    Path run = Files.createDirectory(directory.resolve("run"));
    Path project = Files.createDirectory(directory.resolve("project"));
    Set<Touch.Kind> met = EnumSet.noneOf(Touch.Kind.class);
    try (TouchRecorder recorder = TouchRecorder.start(run, run)) {
      for (int seed = 0; seed < 60; seed++) {
        Random random = new Random(seed);
        List<Actor> actors = new ArrayList<>();
        try (Board board = recorder.newBoard();
            ServerSocket server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
          for (int number = 1; number <= 3; number++) {
            Recording recording = recorder.open(board);
            recording.number(number, 1);
            actors.add(new Actor(program, project, recording));
          }
          for (int step = 0; step < 8; step++) {
            Actor actor = actors.get(random.nextInt(actors.size()));
            List<Touch> held =
                actors.stream()
                    .filter(other -> other != actor)
                    .flatMap(other -> other.recording.touches().all().stream())
                    .toList();
            int known = actor.recording.readOn(0).size();
            Set<LoggedTouch> asked = allowUntilDone(actor, command(random, server));
            for (LoggedTouch logged : actor.recording.readOn(known)) {
              if (held.stream().anyMatch(logged.touch::meets)) {
                assertThat(asked).as("seed %d: %s", seed, logged.touch).contains(logged);
                met.add(logged.touch.kind());
              }
            }
          }
        } finally {
          for (Actor actor : actors) {
            actor.close();
            actor.recording.close();
          }
        }
      }
    }
    assertThat(met).as("the kinds that were tried").hasSizeGreaterThanOrEqualTo(10);
  }

  private static String command(Random random, ServerSocket server) {
    return switch (random.nextInt(10)) {
      case 0 -> "list .";
      case 1 -> "bind " + server.getLocalPort();
      case 2 -> "connect " + server.getLocalPort();
      default -> ON_FILES.get(random.nextInt(ON_FILES.size())) + " file" + random.nextInt(2);
    };
  }

  private static Set<LoggedTouch> allowUntilDone(Actor actor, String command) throws IOException {
    Set<LoggedTouch> asked = new HashSet<>();
    for (actor.tries(command); !actor.hasAnswered(); LockSupport.parkNanos(200_000)) {
      actor.recording.readOn(0);
      for (LoggedTouch question : actor.recording.questions()) {
        asked.add(question);
        actor.recording.answer(question, true);
      }
    }
    actor.answer();
    return asked;
  }
}
