package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a fork's own JVM options allow, and require, of fast start. */
final class JvmOptions {
  /** The first whose archives hold lambdas. */
  private static final int FIRST_ARCHIVING = 17;

  private static final int FIRST_LINKING = 25;
  private static final int FIRST_WARNING_OF_UNSAFE = 24;

  /** These decide about class data themselves, or change how or in what order classes are found. */
  private static final Pattern NO_ARCHIVE =
      Pattern.compile(
          "@.*|-p|-Xshare.*|-Xbootclasspath.*|-Xverify.*|-noverify"
              + "|--(module-path|patch-module|upgrade-module-path|limit-modules).*"
              + "|--sun-misc-unsafe-memory-access=(?!allow).*"
              + "|-XX:[+-]?(Shared|Archive|AOT|AutoCreateShared|DumpLoaded|Flags=|VMOptionsFile|BytecodeVerif).*"
              + "|-Djava\\.(system\\.class\\.loader|security\\.manager(?!=(dis)?allow)).*");

  private static final Pattern AGENT = Pattern.compile("-(javaagent:|agentlib:|agentpath:|Xrun).*");

  /** Agents that read nothing from the class path before the worker has restored its order. */
  private static final Pattern KNOWN_AGENT =
      Pattern.compile(
          "-javaagent:[^=]*(jacoco|mockito|byte-buddy)[^=/\\\\]*(=.*)?|-(agentlib:|Xrun)jdwp.*");

  /** An archive fits only JVMs that lay out objects and modules as the one that made it. */
  private static final Pattern SHAPES_ARCHIVE =
      Pattern.compile(
          "-Xmx.*|-XX:([+-]Use\\w+GC|[+-]\\w*(Compressed|Compact|Unlock)\\w*|ObjectAlignment.*|MaxHeapSize.*|MaxRAM.*)"
              + "|--(add-(opens|exports|reads|modules)|enable-(native-access|preview)).*");

  private static final Pattern TAKES_NEXT_WORD =
      Pattern.compile("--(add-(opens|exports|reads|modules)|enable-native-access)");

  private final Jdk jdk;
  private final boolean choosesCompilation;
  private final List<String> options = new ArrayList<>();

  JvmOptions(Jvm jvm) {
    this.jdk = jvm.jdk();
    this.choosesCompilation = jvm.choosesCompilation();
    List<String> words = jvm.options();
    for (int i = 0; i < words.size(); i++) {
      boolean joins = i + 1 < words.size() && TAKES_NEXT_WORD.matcher(words.get(i)).matches();
      options.add(joins ? words.get(i) + "=" + words.get(++i) : words.get(i));
    }
  }

  /** Those of a JVM that has only the options in the inherited variables. */
  static JvmOptions inherited(Jdk jdk) {
    Environment inherited = new Environment(Path.of(""), Map.of(), false);
    return new JvmOptions(
        new Jvm(jdk, List.of(), List.of(), List.of(), Map.of(), Map.of(), inherited));
  }

  /** For discovery, which runs no test: without an optimizing compiler, no code is profiled. */
  List<String> quickCompilation() {
    return compilerFlags("-XX:TieredStopAtLevel=1");
  }

  /**
   * For a brief fork, whose code runs too few times to repay compiling it: both compilers wait
   * longer. A hot loop still reaches them within milliseconds, but a long test with thousands of
   * warm methods would lose a quarter.
   */
  List<String> laterCompilation() {
    return compilerFlags(
        "-XX:Tier3InvocationThreshold=1000",
        "-XX:Tier3MinInvocationThreshold=300",
        "-XX:Tier3CompileThreshold=6000",
        "-XX:Tier4InvocationThreshold=150000",
        "-XX:Tier4MinInvocationThreshold=18000",
        "-XX:Tier4CompileThreshold=450000");
  }

  private List<String> compilerFlags(String... flags) {
    return jdk.isHotSpot() && !choosesCompilation ? List.of(flags) : List.of();
  }

  /** Why these forks can have no archive. */
  Optional<String> objection() {
    if (jdk.feature() < FIRST_ARCHIVING || !jdk.isHotSpot()) {
      return Optional.of("it takes HotSpot of JDK 17 or later, and this is " + jdk.home());
    }
    return first(NO_ARCHIVE)
        .or(() -> all(AGENT).filter(KNOWN_AGENT.asMatchPredicate().negate()).findFirst())
        .map(option -> "of the option " + option.replaceFirst("(?s)=.*", ""));
  }

  /** Whether classes can be loaded and linked ahead of time, which hides them from an agent. */
  boolean allowsLinking() {
    return jdk.feature() >= FIRST_LINKING && first(AGENT).isEmpty();
  }

  /** The options that an archive has to be made with. */
  List<String> shapingArchive() {
    return all(SHAPES_ARCHIVE).toList();
  }

  /** What goes with an archive: a JVM that refuses it says nothing, and runs on without. */
  List<String> withArchive() {
    List<String> flags = new ArrayList<>();
    flags.add(jdk.feature() >= FIRST_LINKING ? "-Xlog:cds*=off,aot*=off" : "-Xlog:cds*=off");
    if (jdk.feature() >= FIRST_WARNING_OF_UNSAFE) {
      flags.add("--sun-misc-unsafe-memory-access=allow");
    }
    return flags;
  }

  private Stream<String> all(Pattern pattern) {
    return options.stream().filter(pattern.asMatchPredicate());
  }

  private Optional<String> first(Pattern pattern) {
    return all(pattern).findFirst();
  }
}
