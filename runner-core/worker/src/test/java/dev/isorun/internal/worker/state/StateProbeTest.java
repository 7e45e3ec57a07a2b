package dev.isorun.internal.worker.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.core.read.ListAppender;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.lang.instrument.ClassDefinition;
import java.lang.management.ManagementFactory;
import java.net.Authenticator;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.management.ObjectName;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;
import org.slf4j.LoggerFactory;
import probed.Statics;

/** Probes this very JVM: each test changes state, and checks that it is named and put back. */
class StateProbeTest {
  @TempDir static Path directory;

  @BeforeAll
  static void writeAgent() throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Launcher-Agent-Class", Agent.class.getName());
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
    new JarOutputStream(Files.newOutputStream(directory.resolve("agent.jar")), manifest).close();
    Class.forName(Statics.class.getName());
  }

  /** Makes the change, undoes the values with these keys, and returns how they were described. */
  private static List<String> undoing(Executable change, String... keys) throws Throwable {
    Path answers = Files.createTempFile(directory, "answers", "");
    StateProbe probe =
        new StateProbe(
            new Message("job")
                .with(ProbeProtocol.ANSWERS, answers)
                .with(ProbeProtocol.AGENT, directory.resolve("agent.jar"))
                .with(ProbeProtocol.LIST_NAMED, true)
                .with(ProbeProtocol.LIST_FIELDS, true)
                .withAll(ProbeProtocol.UNDO, List.of(keys)));
    probe.start();
    change.execute();
    probe.before();
    List<String> lines = new ArrayList<>();
    for (String text : Files.readAllLines(answers)) {
      Message line = Message.decode(text);
      assertThat(line.type()).as(text).isEqualTo(ProbeProtocol.CHANGE);
      if (List.of(keys).contains(line.get("key")) || List.of(keys).contains(line.get("unit"))) {
        lines.add(
            "%s %s: %s -> %s"
                .formatted(
                    line.get("name"), line.find("path"), line.get("before"), line.get("after"))
                .replace(" null:", ":")
                .replace("probed.Statics", ""));
      }
    }
    return lines;
  }

  @Test
  void fieldsAndContainersAreSeenByTheirContents() throws Throwable {
    Statics.MAP.put("csv", ",");
    Statics.Mode.STRICT.suspended = false;
    List<String> described =
        undoing(
            () -> {
              Statics.MAP.remove("csv");
              Statics.MAP.put("stays", "yes");
              Statics.LIST.remove("a");
              Statics.USER.set("root");
              Statics.COUNT.set(3);
              Statics.TEXT.append("b");
              Statics.PERMITS.acquire();
              Statics.Mode.STRICT.suspended = true;
            },
            "probed.Statics.MAP[\"csv\"]",
            "probed.Statics.LIST",
            "probed.Statics.USER.get()",
            "probed.Statics.COUNT.value",
            "probed.Statics.TEXT.toString()",
            "probed.Statics.PERMITS.sync.state",
            "probed.Statics$Mode.STRICT.suspended");

    assertThat(described)
        .containsExactlyInAnyOrder(
            ".MAP MAP[\"csv\"]: \",\" -> absent",
            ".LIST LIST[0]: \"a\" -> absent",
            ".USER USER.get(): unset -> \"root\"",
            ".COUNT COUNT: 0 -> 3",
            ".TEXT TEXT.toString(): \"a\" -> \"ab\"",
            ".PERMITS PERMITS.sync.state: 1 -> 0",
            "$Mode.STRICT STRICT.suspended: false -> true");
    assertThat(Statics.MAP).containsOnlyKeys("csv", "stays");
    assertThat(Statics.LIST).containsExactly("a", "b", "c");
    assertThat(Statics.USER.get() + Statics.COUNT + Statics.TEXT).isEqualTo("nobody0a");
    assertThat(Statics.PERMITS.availablePermits()).isOne();
    assertThat(Statics.Mode.STRICT.suspended).isFalse();
  }

  static final class Price {
    static String text() {
      return "cheap";
    }
  }

  @Test
  void aRedefinedClassGetsItsCodeBack() throws Throwable {
    String name = Price.class.getName();
    String code;
    try (InputStream in = Price.class.getResourceAsStream("StateProbeTest$Price.class")) {
      code = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
    byte[] other = code.replace("cheap", "steep").getBytes(StandardCharsets.ISO_8859_1);
    List<String> described =
        undoing(
            () -> {
              Agent.instrumentation("").redefineClasses(new ClassDefinition(Price.class, other));
              assertThat(Price.text()).isEqualTo("steep");
            },
            "class:" + name);
    assertThat(described).containsExactly("class:" + name + ": as it was loaded -> redefined");
    assertThat(Price.text()).isEqualTo("cheap");
  }

  @Test
  void oneEntryOfAReplacedMapCanBePutBack() {
    Statics.parsers = new HashMap<>(Map.of("kept", Object.class, "lost", String.class));
    StateProbe probe =
        new StateProbe(
            new Message("job")
                .with(ProbeProtocol.ANSWERS, directory.resolve("replaced"))
                .with(ProbeProtocol.AGENT, directory.resolve("agent.jar"))
                .withPairs(
                    ProbeProtocol.ASSIGN,
                    Map.of("probed.Statics.parsers[\"lost\"]", ProbeProtocol.EARLIER)));
    probe.start();
    Statics.parsers = new HashMap<>();
    probe.before();

    assertThat(Statics.parsers).isEqualTo(Map.of("lost", String.class));
  }

  @Test
  void poolsAndTimersThatWereShutDownWorkAgain() throws Throwable {
    Statics.POOL.submit(() -> 1).get();
    List<String> described =
        undoing(
            () -> {
              Statics.POOL.shutdown();
              Statics.STEALING.shutdown();
              Statics.TIMER.cancel();
            },
            "probed.Statics.POOL" + Lifecycles.STEP,
            "probed.Statics.STEALING" + Lifecycles.STEP,
            "probed.Statics.TIMER" + Lifecycles.STEP);

    assertThat(described)
        .containsExactly(
            ".POOL POOL: running -> shut down",
            ".STEALING STEALING: running -> shut down",
            ".TIMER TIMER: running -> cancelled");
    CountDownLatch ran = new CountDownLatch(3);
    Statics.POOL.execute(ran::countDown);
    Statics.STEALING.execute(ran::countDown);
    Statics.TIMER.schedule(
        new TimerTask() {
          @Override
          public void run() {
            ran.countDown();
          }
        },
        0);
    assertThat(ran.await(60, SECONDS)).isTrue();
    Statics.POOL.shutdown();
  }

  @Test
  void aThreadLocalOfAPoolsThreadIsCleared() throws Throwable {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    List<String> described =
        undoing(
            () -> pool.submit(() -> Statics.USER.set("root")).get(),
            "probed.Statics.USER.get() in other threads");

    assertThat(described).containsExactly(".USER USER.get() in other threads: unset -> \"root\"");
    assertThat(pool.submit(Statics.USER::get).get()).isEqualTo("nobody");
    pool.shutdown();
  }

  @Test
  void aClosedChannelAndWriterGoOnWhereTheyWere() throws Throwable {
    assumeTrue(File.separatorChar == '/', "descriptors are duplicated on Unix only");
    Path bytes = directory.resolve("bytes");
    Path text = directory.resolve("text");
    FileChannel channel = FileChannel.open(bytes, CREATE, WRITE);
    Writer writer = Files.newBufferedWriter(text);
    Statics.OPEN.addAll(List.of(channel, writer));
    channel.write(UTF_8.encode("a"));
    List<String> described =
        undoing(
            () -> {
              channel.close();
              writer.close();
            },
            "probed.Statics.OPEN[0]" + Closeables.STEP,
            "probed.Statics.OPEN[1]" + Closeables.STEP);

    assertThat(described)
        .containsExactly(".OPEN OPEN[0]: open -> closed", ".OPEN OPEN[1]: open -> closed");
    try (channel;
        writer) {
      channel.write(UTF_8.encode("b"));
      writer.write("c");
    }
    assertThat(Files.readString(bytes) + Files.readString(text)).isEqualTo("abc");
  }

  @Test
  void aVariableOfTheCLibraryIsPutBack() throws Throwable {
    assumeTrue(File.separatorChar == '/', "environ is POSIX's");
    Memory memory = new Memory(Agent.instrumentation(directory.resolve("agent.jar").toString()));
    Slot path =
        NativeEnvironment.list(memory).stream()
            .filter(setting -> setting.name.equals("env:PATH"))
            .findFirst()
            .orElseThrow()
            .slot;
    List<String> described =
        undoing(
            () -> {
              path.set(new Values.Copy("", "/changed".getBytes(UTF_8)));
              assertThat(pathOfAChild()).isEqualTo("/changed");
            },
            "env:PATH native");

    assertThat(described).singleElement().asString().endsWith("\" -> \"/changed\"");
    assertThat(pathOfAChild()).isEqualTo(System.getenv("PATH"));
  }

  private static String pathOfAChild() throws IOException {
    Process child = new ProcessBuilder("/bin/sh", "-c", "printf %s \"$PATH\"").start();
    return new String(child.getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void aSpringBeanIsNamedWithItsField() throws Throwable {
    Statics.Settings bean = (Statics.Settings) Statics.BEANS.getBean("settings");
    assertThat(
            undoing(
                () -> bean.limit = 99, "probed.Statics.BEANS.singletonObjects[\"settings\"].limit"))
        .containsExactly("bean:settings Statics$Settings.limit: 10 -> 99");
    assertThat(bean.limit).isEqualTo(10);
  }

  @Test
  void theLoggerThatWasChangedIsNamedAndNotThoseThatInherit() throws Throwable {
    Logger logback = (Logger) LoggerFactory.getLogger("one.child");
    org.apache.logging.log4j.Logger log4j = LogManager.getLogger("two.child");
    java.util.logging.Logger jul = java.util.logging.Logger.getLogger("three.child");
    List<java.util.logging.Logger> kept = new ArrayList<>();
    List<String> described =
        undoing(
            () -> {
              ((Logger) LoggerFactory.getLogger("one")).setLevel(Level.OFF);
              logback.addAppender(new ListAppender<>());
              Configurator.setLevel("two", org.apache.logging.log4j.Level.OFF);
              kept.add(java.util.logging.Logger.getLogger("three"));
              kept.get(0).setLevel(java.util.logging.Level.OFF);
            },
            "logger:one level logback",
            "logger:one.child appenders logback",
            "logger:two level log4j2",
            "logger:three level jul");

    assertThat(described)
        .containsExactly(
            "logger:one level: null -> OFF",
            "logger:one.child appenders: [] -> [ListAppender]",
            "logger:two level: null -> OFF",
            "logger:three level: null -> OFF");
    assertThat(logback.iteratorForAppenders()).isExhausted();
    assertThat(List.of(logback.isErrorEnabled(), log4j.isErrorEnabled())).containsOnly(true);
    assertThat(jul.isLoggable(java.util.logging.Level.SEVERE)).isTrue();
  }

  @Test
  void whatIsRegisteredWithTheJdkIsRemoved() throws Throwable {
    Provider[] providers = Security.getProviders();
    Locale locale = Locale.getDefault();
    assertThat(Authenticator.getDefault()).isNull();
    ObjectName gauge = new ObjectName("probed:type=Gauge");
    List<String> described =
        undoing(
            () -> {
              System.setProperty("probed", "yes");
              Locale.setDefault(Locale.KOREA);
              Security.insertProviderAt(new Provider("Vendor", "1", "") {}, 1);
              ManagementFactory.getPlatformMBeanServer().registerMBean(new Statics.Gauge(), gauge);
              Authenticator.setDefault(new Authenticator() {});
            },
            "property:probed",
            "java.util.Locale.default",
            Registries.PROVIDERS,
            "mbean:probed:type=Gauge",
            "java.net.Authenticator.theAuthenticator");

    assertThat(described)
        .hasSize(5)
        .contains(
            "property:probed: unset -> \"yes\"",
            "java.util.Locale.default: " + locale + " -> ko_KR",
            "mbean:probed:type=Gauge: absent -> registered")
        .anyMatch(line -> line.contains("] -> [Vendor, "));
    assertThat(System.getProperty("probed")).isNull();
    assertThat(Locale.getDefault()).isEqualTo(locale);
    assertThat(Security.getProviders()).containsExactly(providers);
    assertThat(ManagementFactory.getPlatformMBeanServer().isRegistered(gauge)).isFalse();
    assertThat(Authenticator.getDefault()).isNull();
  }

  @Test
  void anOpenStaticMockIsClosed() throws Throwable {
    assertThat(undoing(() -> Mockito.mockStatic(Statics.class), "mock:probed.Statics"))
        .containsExactly("mock:: absent -> open static mock");
    assertThat(Statics.rate()).isEqualTo(20);
  }

  @Test
  void aThreadIsStoppedAndTheTestThreadsStatusPutBack() throws Throwable {
    Thread left =
        new Thread(
            () -> {
              while (!Thread.interrupted()) {
                LockSupport.park();
              }
            },
            "left");
    String own = "thread:" + Thread.currentThread().getName();
    List<String> described =
        undoing(
            () -> {
              left.start();
              Thread.currentThread().interrupt();
            },
            "thread:left",
            own + " interrupted");

    assertThat(Thread.interrupted()).isFalse();
    assertThat(described)
        .containsExactly(own + " interrupted: false -> true", "thread:left: absent -> running");
    left.join(60_000);
    assertThat(left.isAlive()).isFalse();
  }

  @Test
  void aPortIsFreedThoughAThreadWaitsOnIt() throws Throwable {
    assumeTrue(Files.exists(Path.of("/proc/self/net/tcp")), "sockets are read from Linux's /proc");
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
      port = free.getLocalPort();
    }
    List<Thread> acceptor = new ArrayList<>();
    List<String> described =
        undoing(
            () -> {
              ServerSocket socket = new ServerSocket(port, 1, loopback);
              acceptor.add(new Thread(() -> acceptOnce(socket)));
              acceptor.get(0).start();
            },
            "socket:127.0.0.1:" + port);

    assertThat(described).containsExactly("socket:127.0.0.1:" + port + ": absent -> bound");
    acceptor.get(0).join(60_000);
    new ServerSocket(port, 1, loopback).close();
  }

  private static void acceptOnce(ServerSocket socket) {
    try (socket) {
      socket.accept().close();
    } catch (IOException closed) {
      // That is how it is meant to end.
    }
  }
}
