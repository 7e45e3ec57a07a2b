package dev.isorun.internal.runner.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscoveryCacheTest {
  @TempDir Path root;

  private DiscoveryCache open() {
    Jvm jvm =
        new Jvm(
            Jdk.current(),
            List.of(),
            List.of(),
            List.of(root.resolve("classes")),
            Map.of(),
            Map.of(),
            new Environment(root, Map.of(), false));
    return new DiscoveryCache(
        new StateDirectory(root.resolve("state")), jvm, new Message(Protocol.DISCOVER));
  }

  private void compile(String name, String content, long modified) throws IOException {
    Path file = Files.createDirectories(root.resolve("classes")).resolve(name + ".class");
    Files.deleteIfExists(file);
    Files.setLastModifiedTime(Files.writeString(file, content), FileTime.fromMillis(modified));
  }

  @BeforeEach
  void discoverOnce() throws IOException {
    compile("A", "one", 1000);
    DiscoveryCache cache = open();
    cache.remember(List.of(new Message(Protocol.SCANNED).with("class", "A").with("stable", true)));
    cache.save();
  }

  @Test
  void holdsForTheSameContentInNewFiles() throws IOException {
    compile("A", "one", 2000);
    assertThat(open().find("A")).isPresent();
  }

  @Test
  void doesNotHoldForOtherContent() throws IOException {
    compile("A", "two", 2000);
    assertThat(open().find("A")).isEmpty();
  }

  @Test
  void doesNotHoldWithAFurtherClass() throws IOException {
    compile("B", "one", 1000);
    assertThat(open().find("A")).isEmpty();
  }
}
