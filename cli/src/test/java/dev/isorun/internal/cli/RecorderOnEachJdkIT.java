package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.TouchRecorder;
import dev.isorun.internal.fork.touch.Touches;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The recorder sees all that strace does of Java's ways to reach files and sockets. */
class RecorderOnEachJdkIT {
  private static final Pattern CHANGE =
      Pattern.compile(
          "^\\d+ +(open\\w*\\(.*O_(WRONLY|RDWR|CREAT)|(mk|rm|unlink|rename|symlink|utime|futime"
              + "|truncate|[fl]?ch(mod|own)|[fl]?setxattr)\\w*\\()");
  private static final Pattern SOCKET = Pattern.compile("^\\d+ +(\\w+)\\(.*htons\\((\\d+)\\)");

  @TempDir Path directory;
  private final List<ServerSocket> servers = new ArrayList<>();

  @AfterEach
  void closeServers() throws IOException {
    for (ServerSocket server : servers) {
      server.close();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 11, 17, 21, 25})
  void missesNothing(int release) throws Exception {
    Jdk jdk = release == Jdk.current().feature() ? Jdk.current() : CloningOnEachJdkIT.find(release);
    Path files = Files.createDirectory(directory.resolve("files")).toRealPath();
    Path trace = directory.resolve("trace");
    List<String> command = new ArrayList<>(List.of(Natives.program("strace", "strace").toString()));
    command.addAll(List.of("-fzy", "--seccomp-bpf", "-o", trace.toString(), "-e"));
    command.add("%file,%network,fchmod,fchown,fsetxattr,getdents64");
    command.addAll(List.of(jdk.java().toString(), "-Xint", "-cp"));
    command.addAll(List.of(Fixtures.classes("java-apis", ".", "--release", "8").toString()));
    command.addAll(List.of("JavaApis", files.toString()));
    for (int i = 0; i < 60; i++) {
      Files.createFile(files.resolve("f" + i));
    }
    for (int i = 0; i < 9; i++) {
      Files.createFile(Files.createDirectory(files.resolve("d" + i)).resolve("x"));
      servers.add(new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1")));
      command.add(Integer.toString(servers.get(i).getLocalPort()));
    }

    Set<Touch> recorded = record(command).all();

    assertThat(recorded)
        .contains(new Touch(Touch.Kind.READ, files + "/measured.log"))
        .doesNotContain(Touch.EVERYTHING, new Touch(Touch.Kind.READ, files + "/locked.log"));
    List<String> missed = new ArrayList<>();
    Set<String> checked = new HashSet<>();
    for (String call : Files.readAllLines(trace)) {
      expectedOf(call, files)
          .forEach(
              (name, fits) -> {
                checked.add(name);
                if (recorded.stream()
                    .noneMatch(touch -> touch.name().endsWith(name) && fits.test(touch.kind()))) {
                  missed.add(call);
                }
              });
    }
    assertThat(missed).isEmpty();
    assertThat(checked).hasSizeGreaterThan(60);
  }

  private Touches record(List<String> command) throws Exception {
    Path run = Files.createDirectory(directory.resolve("run"));
    try (TouchRecorder recorder = TouchRecorder.start(run, run);
        Recording recording = recorder.open(null)) {
      ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
      recording.preloadInto(builder.environment());
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as(output).isZero();
      return recording.touches();
    }
  }

  /** For each name in a line of strace's, the kinds of which one has to be recorded. */
  private static Map<String, Predicate<Touch.Kind>> expectedOf(String call, Path files) {
    Matcher socket = SOCKET.matcher(call);
    if (socket.find() && !socket.group(2).equals("0")) {
      String port = ":" + socket.group(2);
      return switch (socket.group(1)) {
        case "bind" -> Map.of(port, Touch.Kind.BOUND::equals);
        case "connect" -> Map.of(port, Touch.Kind.CONNECTED::equals);
        case "sendto", "sendmsg" -> Map.of(port, Touch.Kind.KNOCKED::equals);
        default -> Map.of();
      };
    }
    Map<String, Predicate<Touch.Kind>> expected = new HashMap<>();
    // A relative path follows its open directory. A link's text is no file that is touched.
    String joined =
        call.replaceAll(">, \"(?!/|\"|user\\.)", "/").replaceAll("(symlink\\w*\\()\".*?\"", "$1");
    Matcher path = Pattern.compile(Pattern.quote(files + "/") + "[^\">]+").matcher(joined);
    while (path.find()) {
      if (call.contains("getdents")) {
        expected.put(path.group() + "/", Touch.Kind.LISTED::equals);
      } else {
        expected.put(
            path.group(),
            CHANGE.matcher(call).find() ? Touch.Kind::isChange : Touch.Kind::isShared);
      }
    }
    return expected;
  }
}
