package dev.isorun.internal.fork.clone.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutsideEffectsTest {
  /** Each word is a kind's letter and a name. */
  private static List<Touch> touches(String words) {
    return Stream.of(words.split(" ")).map(Touch::parse).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "r/a l/b d/c/ vHOME,",
    "w/logs w/logs/app.log e/logs/ a/logs/app.log,",
    "btcp:80 gtcp:81 ctcp:81,",
    "o/test-classes/test-classes.idx e/test-classes/,",
    "w/target/quarkus w/target/quarkus/bootstrap o/target/quarkus/bootstrap/test-app-model.dat,",
    "ctcp:4317 ktcp:4317,",
    "ctcp:5432 ktcp:5432 ctcp:5432, it uses the server at port 5432",
    "c/run/docker.sock, it uses the server at /run/docker.sock",
    "a/data r/data, it writes /data",
    "a/app.log o/app.log, it writes /app.log",
    "w/settings, it writes /settings",
    "x/settings, it deletes /settings",
    "t, not all that it does can be seen"
  })
  void onlyLogsAndItsOwnPortsLeaveASetUpCopyable(String touched, String reason) {
    assertThat(OutsideEffects.find(touches(touched))).isEqualTo(Optional.ofNullable(reason));
  }

  @ParameterizedTest
  @CsvSource({
    "d/outbox/, w/outbox/a e/outbox/, /outbox/",
    "l/flag, o/flag, /flag",
    "r/conf/a, t/conf, /conf",
    "l/app.log a/app.log, a/app.log,",
    "l/target r/a, w/target/out e/target/,"
  })
  void aTestSpoilsASetUpByChangingWhatItRead(String setUp, String test, String changed) {
    assertThat(
            OutsideEffects.changedSince(
                new Touches(Set.copyOf(touches(setUp))), new Touches(Set.copyOf(touches(test)))))
        .isEqualTo(Optional.ofNullable(changed));
  }
}
