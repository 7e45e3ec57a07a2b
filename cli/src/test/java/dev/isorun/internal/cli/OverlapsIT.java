package dev.isorun.internal.cli;

import static dev.isorun.internal.cli.CloningFixture.log;
import static dev.isorun.internal.cli.CloningFixture.starts;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Running side by side and cloning change no verdict. */
class OverlapsIT {
  @TempDir Path directory;

  @Test
  void testsThatMeetPassAndAFailureOfItsOwnRunsOnce() throws IOException {
    // The fixture binds 127.0.0.2. While this socket is open, nothing else is given its port.
    try (ServerSocket reserved = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Ran ran =
          Isorun.in(directory)
              .env("PORT", Integer.toString(reserved.getLocalPort()))
              .run(
                  "run",
                  "--class-path",
                  CloningFixture.classPath(directory.toString()),
                  "-t",
                  "MeetingTest",
                  "-j",
                  "5");

      assertThat(ran.exitedWith(1).verdicts())
          .containsExactly(
              "MeetingTest#failsByItself failed",
              "MeetingTest#servesGet passed",
              "MeetingTest#servesPut passed",
              "MeetingTest#writesCsv passed",
              "MeetingTest#writesXml passed");
      assertThat(log(directory)).containsOnlyOnce("failed by itself");
    }
  }

  @Test
  void aCloneThatSetsWhatItsTemplateHasReadStartsAgainAndThatIsRemembered() {
    Isorun isorun =
        Isorun.in(directory).env("SETS_ZONE", Natives.standIn(directory, "sets_zone").toString());

    Ran first = CloningFixture.run(isorun, directory, "-t", "LateSettingsTest").exitedWith(0);

    assertThat(first.verdicts()).hasSize(4).allMatch(verdict -> verdict.endsWith(" passed"));
    assertThat(first.err()).contains("a template for Mockito", "starts again colder");

    Ran second = CloningFixture.run(isorun, directory, "-t", "LateSettingsTest").exitedWith(0);

    assertThat(second.err()).doesNotContain("starts again colder");
    assertThat(starts(second)).contains("clone");
  }
}
