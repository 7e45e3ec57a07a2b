package dev.isorun.internal.api;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.ranks.RankChannel;
import dev.isorun.internal.worker.WorkerMain;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Describes a JVM like the one that is running, for a test to be forked in. */
final class OwnJvm {
  /** What ties this JVM to a debugger, an IDE, a build tool or its own files. */
  private static final Pattern NOT_PASSED_ON =
      Pattern.compile(
          "-(agentlib:|Xrun)jdwp.*|-javaagent:.*(idea_rt|debugger-agent).*|-Djava.security.manager=worker.*|-agentpath:.*libisorun-clone.*|-Djava.io.tmpdir=.*|-Djdk.module.main.*|-Xshare.*"
              + "|-XX:(ErrorFile|SharedArchiveFile|ArchiveClassesAtExit|DumpLoadedClassList|AOT).*|exit|abort|vfprintf");

  /** Properties that describe one JVM and how it was started, and are never copied to another. */
  private static final Pattern OF_THIS_JVM =
      Pattern.compile(
          "java[.](class[.]path|io[.]tmpdir|library[.]path|security[.]manager|vm[.].*)|user[.]dir"
              + "|sun[.](java|boot|management)[.].*|jdk[.]module[.].*|(sun[.])?std(in|out|err)[.].*");

  /** Properties that a JVM derives from its environment, which a test may change for its fork. */
  private static final Pattern FROM_ENVIRONMENT =
      Pattern.compile(
          "user[.](language|country|script|variant|timezone|home).*|(file|native|sun[.]jnu)[.]encoding");

  /** A build tool may keep these apart from the tests' class path. */
  private static final List<String> NEEDED =
      List.of(
          "org.junit.platform.launcher.Launcher",
          "org.junit.platform.engine.TestEngine",
          "org.junit.platform.commons.JUnitException",
          "org.junit.jupiter.engine.JupiterTestEngine",
          "org.opentest4j.TestAbortedException",
          WorkerMain.class.getName(),
          Forker.class.getName());

  /** Surefire and Failsafe tell a fork its number only in the name of its dump file. */
  private static final Pattern SUREFIRE_FORK = Pattern.compile("-jvmRun(\\d+) ");

  private final List<Path> classPath = classPath();
  private final Map<String, String> junitParameters;

  OwnJvm(Map<String, String> junitParameters) {
    this.junitParameters = junitParameters;
  }

  Jvm with(
      DeclaredSettings own,
      Map<String, @Nullable String> cell,
      Map<String, String> moreProperties) {
    String slot = slot(System.getenv(), System.getProperties());
    Map<String, @Nullable String> variables = new TreeMap<>(own.env());
    variables.putAll(cell);
    variables.replaceAll(
        (name, value) -> value == null ? null : value.replace("${isorun.slot}", slot));
    variables.put("ISORUN_SLOT", slot);
    // A JVM that a rank forks must not join the group as that rank.
    variables.put(RankChannel.FILE_VARIABLE, null);
    Map<String, String> properties = new TreeMap<>();
    boolean otherEnvironment =
        own.clearEnv()
            || variables.keySet().stream()
                .anyMatch(name -> name.matches("LANG.*|LC_.*|TZ|HOME|.*JAVA.*OPTIONS"));
    for (String name : System.getProperties().stringPropertyNames()) {
      if (!OF_THIS_JVM.matcher(name).matches()
          && !(otherEnvironment && FROM_ENVIRONMENT.matcher(name).matches())) {
        properties.put(name, System.getProperty(name, ""));
      }
    }
    List<String> args = new ArrayList<>(arguments());
    for (String arg : own.jvmArgs()) {
      args.add(arg.replace("${isorun.slot}", slot));
      if (arg.startsWith("-D")) {
        properties.remove(arg.substring(2).split("=", 2)[0]);
      }
    }
    properties.putAll(moreProperties);
    return new Jvm(
        Jdk.current(),
        List.of(),
        args,
        classPath,
        properties,
        junitParameters,
        new Environment(Path.of("").toAbsolutePath(), variables, own.clearEnv()));
  }

  /**
   * This JVM's arguments, without those from {@code JAVA_TOOL_OPTIONS} and the like, which the fork
   * reads by itself.
   */
  private static List<String> arguments() {
    List<String> args = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
    for (String options : new Environment(Path.of(""), Map.of(), false).javaOptions().values()) {
      ShellWords.split(options).forEach(args::remove);
    }
    args.removeIf(NOT_PASSED_ON.asMatchPredicate());
    return args;
  }

  private static List<Path> classPath() {
    Set<Path> entries = new LinkedHashSet<>();
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator)) {
      if (!entry.isEmpty()) {
        entries.add(Path.of(entry).toAbsolutePath());
      }
    }
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    for (ClassLoader loader = context; loader != null; loader = loader.getParent()) {
      if (loader instanceof URLClassLoader urls) {
        Arrays.stream(urls.getURLs()).forEach(url -> add(url, entries));
      }
    }
    for (String name : NEEDED) {
      try {
        CodeSource source =
            Class.forName(name, false, context).getProtectionDomain().getCodeSource();
        if (source != null) {
          add(source.getLocation(), entries);
        }
      } catch (ClassNotFoundException | LinkageError e) {
        // A program that only uses IsolatedTestRunner has no need of JUnit.
      }
    }
    return List.copyOf(entries);
  }

  private static void add(URL url, Set<Path> entries) {
    if (url.getProtocol().equals("file")) {
      try {
        entries.add(Path.of(url.toURI()));
      } catch (URISyntaxException e) {
        entries.add(Path.of(url.getPath()));
      }
    }
  }

  /** The number that the runner around this JVM gave it, which no JVM beside it has. */
  static String slot(Map<String, String> variables, Properties properties) {
    Matcher surefire = SUREFIRE_FORK.matcher(properties.getProperty("sun.java.command", ""));
    String gradle = properties.getProperty("org.gradle.test.worker", "");
    String ofBuild = "1";
    if (surefire.find()) {
      ofBuild = surefire.group(1);
    } else if (gradle.matches("\\d{1,9}")) {
      // A daemon counts its workers without end, and a slot has to fit in a port number.
      ofBuild = Integer.toString((Integer.parseInt(gradle) + 98) % 99 + 1);
    }
    return variables.getOrDefault("ISORUN_SLOT", ofBuild);
  }
}
