package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditIT {
  @TempDir Path directory;

  private Ran audit(Isorun isorun, String words) {
    return isorun.run(("audit -j 2 --seed 1 --json f.json " + words).split(" "));
  }

  private JsonNode findings() {
    return Polluted.findings(directory.resolve("f.json"));
  }

  @Test
  void findsAPairThatPollutesTogetherAndABrittleTestBesideOneThatExits() {
    Ran ran = audit(Polluted.in(directory), "--rounds 3 -t PoolTest -t SessionTest").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .map(line -> line.replace("Another,PoolTest#takesOne", "One,PoolTest#takesAnother"))
        .containsExactlyInAnyOrder(
            "victim PoolTest#hasRoom [PoolTest#takesOne,PoolTest#takesAnother]",
            "brittle SessionTest#greets [SessionTest#logsIn]",
            "alwaysFails SessionTest#exits []");
    List<String> state = new ArrayList<>();
    findings().forEach(finding -> state.addAll(Polluted.state(finding)));
    assertThat(state)
        .containsExactlyInAnyOrder(
            "PoolTest.taken taken[1] absent -> \"another\" confirmed",
            "SessionTest.user user null -> \"ada\" confirmed");
    assertThat(ran.out())
        .contains("SessionTest#greets fails alone and passes after SessionTest#logsIn")
        .endsWith(
            """
            6 tests audited (--seed 1 --rounds 3): 2 order-dependent, 1 always failing
            Classes that need a JVM of their own:
              polluted.pair.PoolTest   (one per method: its tests break each other)
            """);
  }

  /** Neither the class with ordered steps nor the polluter that is {@code @Forked} is blamed. */
  @Test
  void auditsJunit4WithAJvmForEachClass() {
    Ran ran =
        audit(Polluted.withJunit4(directory), "--rounds 0 --isolation class -t polluted.registry.*")
            .exitedWith(1);

    assertThat(ran.err()).contains("running 4 tests isolated, in 2 JVMs");
    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim RegistryTest#startsEmpty [RegistryTest#registers]");
    assertThat(Polluted.state(findings().get(0)))
        .containsExactly("RegistryTest.PLUGINS PLUGINS[0] absent -> \"plugin\" confirmed");
  }

  @Test
  void anInterruptedAuditWritesWhatItHasFound() {
    Isorun.Running running =
        Polluted.in(directory)
            .start(
                "audit -j 2 --rounds 1000 --isolation class --json f.json -t LimitTest -t CrowdTest"
                    .split(" "));
    Isorun.awaitThat("a finding", () -> running.out().contains("isorun repro"));

    running.process().destroy();

    assertThat(running.await().exitedWith(130).out()).contains("was interrupted");
    assertThat(Polluted.verdicts(findings()))
        .contains("victim LimitTest#hasADefault [LimitTest#honoursTheProperty]");
  }

  @Test
  void aCleanSuiteHasNoFinding() {
    Ran ran = audit(Polluted.in(directory), "--rounds 1 -t EchoTest#first+numbers").exitedWith(0);

    assertThat(findings()).isEmpty();
    assertThat(ran.out()).endsWith(": 0 order-dependent\nNo class needs a JVM of its own.\n");
  }
}
