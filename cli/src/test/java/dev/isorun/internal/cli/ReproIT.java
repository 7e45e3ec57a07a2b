package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import dev.isorun.internal.fork.base.FileTrees;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReproIT {
  private static final String ID = "polluted.replay.EchoTest#settings@odd";
  private static final String MODE = "it's $(a) \"b\" `c`";
  private static final String SETTINGS = "mode=" + MODE + " flag=x  y;z";

  @TempDir static Path temp;
  private static Path checkout;
  private static Path results;

  /** Records a run in a directory that is then gone, with a config file that only it had. */
  @BeforeAll
  static void runElsewhere() throws IOException {
    Path there = Files.createDirectory(temp.resolve("ci"));
    Fixtures.copyTree(Fixtures.classes("polluted"), there.resolve("classes"));
    Files.writeString(
        there.resolve("ci.toml"),
        "[[config]]\nname = 'odd'\nenv = { MODE = '''" + MODE + "''' }\n");
    results = temp.resolve("results.json");
    Isorun.in(there)
        .run(
            "run",
            "--class-path=classes" + File.pathSeparator + Fixtures.jupiter(),
            "--config-file=ci.toml",
            "--test=EchoTest#settings+first",
            "--isolation=class",
            "--env=API_TOKEN=twelve-chars",
            "-Dflag=x  y;z",
            "--json=" + results)
        .exitedWith(0);
    checkout = temp.resolve("my checkout");
    Fixtures.copyTree(there.resolve("classes"), checkout.resolve("classes"));
    FileTrees.delete(there);
  }

  private static List<String> ran(Ran ran) {
    return ran.out()
        .lines()
        .filter(line -> line.startsWith("ran "))
        .map(line -> line.substring(4))
        .toList();
  }

  @Test
  void replaysResultsFromAnotherMachineWithTheSecretOfThisOne() {
    assertThat(Isorun.read(results)).doesNotContain("twelve-chars");

    Ran ran =
        Isorun.in(checkout).env("API_TOKEN", "1234567").run("repro", ID, "--results=" + results);

    assertThat(ran.exitedWith(0).out()).contains(SETTINGS, "token has 7", "PASS " + ID);
  }

  @Test
  void replaysTheRecordedOrderAndNamesAMissingSecret() {
    List<String> order = new ArrayList<>();
    Ran.json(results).at("/forks/0/order").forEach(id -> order.add(id.asText()));
    assertThat(order).hasSize(2);

    Ran ran =
        Isorun.in(checkout)
            .env("API_TOKEN", null)
            .run("repro", order.get(1), "--after-recorded", "--results=" + results);

    assertThat(ran.exitedWith(0).out())
        .contains(SETTINGS)
        .containsSubsequence("PASS " + order.get(0), "PASS " + order.get(1));
    assertThat(ran.err()).containsOnlyOnce("set API_TOKEN to give it");
  }

  @Test
  void thePrintedJavaCommandRunsInAShellAndHoldsNoSecret() {
    Isorun isorun = Isorun.in(checkout).env("API_TOKEN", "not-for-reports");
    String line = isorun.run("repro", ID, "--print", "--results=" + results).exitedWith(0).out();
    assertThat(line).hasLineCount(1).doesNotContain("not-for-reports", "isorun.jar");

    Ran ran = Polluted.paste(Isorun.in(temp).env("API_TOKEN", "123"), line);

    assertThat(ran.exitedWith(0).out()).contains(SETTINGS, "token has 3");
  }

  @Test
  void thePrintedJavaCommandFailsAsItsTestDoes(@TempDir Path directory) {
    Isorun isorun = Polluted.in(directory);
    String line =
        isorun.run("repro", "#levelIsZero", "--after=#raises", "--print").exitedWith(0).out();

    assertThat(Polluted.paste(isorun, line).exitedWith(1).err()).contains("but was: <5>");
  }

  @Test
  void afterKeepsItsOrderAcrossClassesAndEngines(@TempDir Path directory) {
    String line =
        "repro EchoTest#first --after FourTest#b --after FourTest#a --after EchoTest#numbers[3]"
            + " --after EchoTest#numbers[1] --after ThreeTest#testB --after ThreeTest#testA"
            + " --after FourTest#a --after FourTest#b --after EchoTest#second";

    Ran ran = Polluted.withJunit4(directory).run(line.split(" ")).exitedWith(0);

    assertThat(String.join(" ", ran(ran)))
        .isEqualTo("setUp4 4b 4a setUp 3 setUp 1 3b 3a setUp4 4a 4b setUp second first");
  }

  @Test
  void debugWaitsForADebuggerWithNoTimeoutAndOutputIsLive(@TempDir Path directory)
      throws Exception {
    Isorun.Running running =
        Polluted.in(directory)
            .start("repro", "EchoTest#waitsForAFile", "--debug-port=0", "--timeout=1ms");
    try {
      Pattern listening = Pattern.compile("Listening .* address: (\\d+)\n");
      Isorun.awaitThat(
          "the port",
          () -> listening.matcher(running.out()).find() || !running.process().isAlive());
      Matcher port = listening.matcher(running.out());
      assertThat(port.find()).as(running.out()).isTrue();
      assertThat(running.out()).doesNotContain("ran setUp");

      attachAndLeave(port.group(1));
      Isorun.awaitThat("the test's output", () -> running.out().contains("waiting"));
      Files.createFile(directory.resolve("go"));

      assertThat(running.await().exitedWith(0).out()).contains("PASS");
    } finally {
      running.process().destroy();
    }
  }

  private static void attachAndLeave(String port) throws Exception {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.name().endsWith("SocketAttach"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(port);
    socket.attach(arguments).dispose();
  }

  @Test
  void anUnknownTestIsNamed(@TempDir Path directory) {
    Ran ran = Polluted.in(directory).run("repro", "EchoTest#first", "--after", "EchoTest#zeroth");

    assertThat(ran.exitedWith(4).err()).contains("no test matched 'EchoTest#zeroth'");
  }
}
