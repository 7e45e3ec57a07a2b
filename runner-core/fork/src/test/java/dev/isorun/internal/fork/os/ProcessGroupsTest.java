package dev.isorun.internal.fork.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.process.ForkFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The process control of macOS, on any Unix. */
class ProcessGroupsTest {
  @TempDir Path directory;
  private ProcessControl control;

  @BeforeEach
  void open() throws IOException {
    control = new Portable().processControl(UUID.randomUUID().toString(), directory.resolve("tmp"));
    assumeTrue(control instanceof ProcessGroups, "needs: apt-get install perl-base procps");
  }

  @AfterEach
  void close() {
    control.close();
  }

  private ProcessTree run(Map<String, String> variables, String... command) throws Exception {
    ForkFiles files = new ForkFiles(directory, directory);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(files.stdout().toFile());
    builder.environment().putAll(variables);
    ProcessTree tree = control.start(builder, files);
    assertThat(tree.process().waitFor()).isZero();
    return tree;
  }

  private List<String> printed() throws IOException {
    return Files.readAllLines(new ForkFiles(directory, directory).stdout());
  }

  @Test
  void outputEndsWithTheLastProcessThatCanWriteToIt() throws Exception {
    Files.createDirectory(directory.resolve("tmp"));
    ForkFiles files = new ForkFiles(directory, directory).withOutput(ForkLogs.Role.JUDGED);
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", "sleep 60 >/dev/null 2>&1 & (sleep 0.3; echo late) &");
    control.output().redirect(builder, files);
    ProcessTree tree = control.start(builder, files);

    control.output().followToEnd(tree.process(), files).get(30, TimeUnit.SECONDS);

    List<ProcessHandle> left = tree.members();
    left.forEach(ProcessHandle::destroyForcibly);
    assertThat(printed()).containsExactly("late");
    assertThat(left).isNotEmpty();
  }

  @Test
  void anOrphanIsFoundByItsGroup() throws Exception {
    List<ProcessHandle> members = run(Map.of(), "sh", "-c", "env -i sleep 60 & echo $!").members();
    members.forEach(ProcessHandle::destroyForcibly);

    assertThat(members).map(member -> "" + member.pid()).isEqualTo(printed());
  }

  @Test
  void aDaemonIsFoundByItsMarker() throws Exception {
    assumeTrue(new File("/proc").exists(), "macOS hides the variables of its own programs");
    String daemon =
        "use POSIX 'setsid'; pipe R, W; if ($p = fork) { close W; <R>; print $p } else { setsid; close W; sleep 60 }";
    List<ProcessHandle> members = run(Map.of(), "perl", "-e", daemon).members();
    members.forEach(ProcessHandle::destroyForcibly);

    assertThat(members).map(member -> "" + member.pid()).isEqualTo(printed());
  }

  @Test
  void perlLeavesNoTraceInTheEnvironmentOrTheOutput() throws Exception {
    run(Map.of("PERL5OPT", "-Mabsent", "LC_ALL", "xx_XX", "odd.name", "a=b"), "env");

    assertThat(printed())
        .contains("PERL5OPT=-Mabsent", "LC_ALL=xx_XX", "odd.name=a=b")
        .noneMatch(line -> line.startsWith("PERL_BADLANG") || line.startsWith("perl:"));
  }
}
