package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A plain {@code mvn test} fails in one copy of fixtures/hello, and is explained in another. */
class BisectFromIT {
  @Test
  void theLogAndReportsOfMavenLeadToTheAnswer(@TempDir Path temp) throws Exception {
    Path there = Fixtures.copy("hello", temp.resolve("ci"));
    Ran maven =
        Isorun.in(there)
            .startCommand(
                List.of(
                    "mvn",
                    "-B",
                    "-V",
                    "test",
                    "-Dsurefire.runOrder=reversealphabetical",
                    "-DargLine=-Duser.language=tr -Ddb.password=not-for-reports"))
            .await()
            .exitedWith(1);
    Path log = Files.writeString(temp.resolve("job.log"), maven.out());

    Isorun here = Isorun.in(Fixtures.copy("hello", temp.resolve("it's here")));
    Ran ran =
        here.run(
                "bisect",
                "CacheTest#startsEmpty",
                "--from=" + log,
                "--from=" + there.resolve("target/surefire-reports"))
            .exitedWith(1);

    assertThat(ran.out())
        .startsWith("Recovered 1 test that ran before it\n")
        .contains("user.language   tr there, ", "db.password   *** there, unset here")
        .contains("not recovered: the environment variables")
        .doesNotContain("not-for-reports", "java.version", temp.toString())
        .endsWith(
            """
            CacheTest#startsEmpty passes alone and fails after LoaderTest#warmsUp
              failure: expected: <0> but was: <3>
              com.example.Cache.ENTRIES   size 0 -> 3, changed: ["one"], ["three"], ["two"]   (restoring it makes the test pass)
                changed at com.example.LoaderTest.warmsUp(LoaderTest.java:11)
              isorun repro 'com.example.CacheTest#startsEmpty' --after 'com.example.LoaderTest#warmsUp'
            """);
    assertThat(ran.err())
        .contains("replaying the recorded order")
        .doesNotContain("after each other test");

    String line = ran.out().substring(ran.out().indexOf("isorun repro"));
    assertThat(Polluted.paste(here, line).exitedWith(1).out())
        .contains("PASS com.example.LoaderTest#warmsUp", "expected: <0> but was: <3>");
  }
}
