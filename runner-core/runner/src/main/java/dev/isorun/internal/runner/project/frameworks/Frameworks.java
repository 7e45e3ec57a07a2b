package dev.isorun.internal.runner.project.frameworks;

import static java.util.Objects.requireNonNullElseGet;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.code.ClassIndex;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.ModulePaths;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Adds to a module what it lacks to run its tests on the JUnit Platform. */
public final class Frameworks {
  /** The jars that have to be of one release. */
  private static final List<FrameworkJar> PLATFORM =
      List.of(
          FrameworkJar.COMMONS,
          FrameworkJar.ENGINE,
          FrameworkJar.LAUNCHER,
          FrameworkJar.VINTAGE_ENGINE);

  private final TestModule module;
  private final ProjectRequest request;
  private final BuildSettings build;
  private final Inventory present;
  private final Set<FrameworkJar> wanted = EnumSet.noneOf(FrameworkJar.class);
  private final Set<FrameworkJar> outdated = EnumSet.noneOf(FrameworkJar.class);
  private final Map<FrameworkJar, Inventory.Found> replaced = new EnumMap<>(FrameworkJar.class);

  private Frameworks(TestModule module, ProjectRequest request) {
    this.module = module;
    this.request = request;
    this.build = module.buildSettings();
    this.present = Inventory.of(entries(module));
  }

  /**
   * The module with the launcher of its own Platform, an engine for each framework that its filter
   * does not rule out, and what those need. A module with no test framework comes back as it is.
   *
   * @throws SetupException if no jar that fits can be had
   */
  public static TestModule complete(TestModule given, ProjectRequest request) {
    TestModule module =
        request.ignoredSettings().contains("interceptor")
            ? given.withMoreJunitParameters(
                Map.of(BuildSettings.PREFIX + BuildSettings.TRUSTS_DRY_RUN, "true"))
            : given;
    Refusals.checkSuiteFiles(module, request);
    Frameworks asGiven = new Frameworks(module, request);
    return asGiven.hasStrayPlatform()
        ? new Frameworks(asGiven.withoutPlatform(), request).complete()
        : asGiven.complete();
  }

  /** Whether it has parts of the Platform that the build does not use, and that isorun cannot. */
  private boolean hasStrayPlatform() {
    if (!build.bypassesPlatform()) {
      return false;
    }
    List<Version> versions =
        PLATFORM.stream()
            .map(present::get)
            .filter(Objects::nonNull)
            .map(found -> found.version().platformOfJunit())
            .toList();
    boolean java17 = requireNonNullElseGet(module.jdk(), Jdk::ofUser).feature() >= 17;
    return versions.stream()
        .anyMatch(
            version ->
                !version.isInLineOf(versions.get(0))
                    || version.isBefore("1.8")
                    || !(java17 || version.isBefore("6")));
  }

  /** Jupiter's API stays, because a JUnit 4 test may use its assertions. */
  private TestModule withoutPlatform() {
    List<Path> classPath = new ArrayList<>(module.classPath());
    classPath.removeIf(
        entry ->
            PLATFORM.stream()
                .anyMatch(
                    part ->
                        String.valueOf(entry.getFileName())
                            .matches(part.artifact() + "-\\d.*\\.jar")));
    return module.withClassPath(List.copyOf(classPath));
  }

  /** Whether a completed module has a Platform launcher. */
  public static boolean canRunTests(TestModule module) {
    List<Path> entries = entries(module);
    // From the end, where a supplied launcher is.
    Collections.reverse(entries);
    return entries.stream()
        .anyMatch(entry -> Inventory.of(List.of(entry)).has(FrameworkJar.LAUNCHER));
  }

  private static List<Path> entries(TestModule module) {
    List<Path> entries = ModulePaths.entries(module.jvmArgs(), module.workingDirectory());
    entries.addAll(module.classPath());
    return entries;
  }

  private TestModule complete() {
    warnOfMismatch();
    if (present.has(FrameworkJar.JUPITER_API) && runs("junit-jupiter")) {
      wanted.add(FrameworkJar.JUPITER_ENGINE);
    }
    wantEngine(FrameworkJar.JUNIT4, FrameworkJar.VINTAGE_ENGINE, "junit-vintage");
    // The worker has its own engine for TestNG, which needs only the Platform.
    wantEngine(FrameworkJar.TESTNG, FrameworkJar.ENGINE, "testng");
    if (wanted.isEmpty() && build.uses(BuildSettings.Provider.SUREFIRE_JUNIT3)) {
      // Classes that use no framework are run by way of JUnit 4.
      wanted.addAll(List.of(FrameworkJar.JUNIT4, FrameworkJar.HAMCREST));
    }
    if (wanted.isEmpty()
        && !present.has(FrameworkJar.ENGINE)
        && !build.uses(BuildSettings.Provider.SUREFIRE_PLATFORM)) {
      return module;
    }
    wanted.addAll(
        List.of(
            FrameworkJar.LAUNCHER,
            FrameworkJar.ENGINE,
            FrameworkJar.COMMONS,
            FrameworkJar.OPENTEST4J));
    List<Path> classPath = new ArrayList<>(module.classPath());
    Inventory kept = present;
    if (!replaced.isEmpty()) {
      // An old JUnit has an old Hamcrest inside, which goes with it.
      replaced.forEach(
          (component, old) -> classPath.removeIf(entry -> isOnly(component, old, entry)));
      kept = Inventory.of(entries(module.withClassPath(classPath)));
    }
    for (FrameworkJar component : FrameworkJar.values()) {
      if (kept.has(component) && !outdated.contains(component)) {
        wanted.remove(component);
      }
    }
    return wanted.isEmpty() ? module : supply(classPath);
  }

  /** Before 1.12 an engine works under an older launcher; no other mix is known to. */
  private void warnOfMismatch() {
    Inventory.Found launcher = present.get(FrameworkJar.LAUNCHER);
    Inventory.Found engine = present.get(FrameworkJar.ENGINE);
    if (launcher == null || engine == null) {
      return;
    }
    Version has = launcher.version();
    Version needs = engine.version();
    boolean fits = has.isInLineOf(needs) || (has.isBefore(needs.text()) && needs.isBefore("1.12"));
    if (!fits && !has.text().isEmpty() && !needs.text().isEmpty()) {
      request
          .log()
          .warn(
              "junit-platform-launcher %s does not fit junit-platform-engine %s: import junit-bom, or remove the launcher"
                  .formatted(has, needs));
    }
  }

  private static boolean isOnly(FrameworkJar component, Inventory.Found old, Path entry) {
    return entry.equals(old.entry())
        && String.valueOf(entry.getFileName())
            .matches(component.artifact() + "(-dep)?(-\\d.*)?\\.jar");
  }

  private boolean runs(String engine) {
    BuildFilter filter = module.filter();
    return !filter.excludeEngines().contains(engine)
        && (filter.includeEngines().isEmpty() || filter.includeEngines().contains(engine));
  }

  private void wantEngine(FrameworkJar framework, FrameworkJar engine, String id) {
    Inventory.Found found = present.get(framework);
    if (found == null || !runs(id)) {
      return;
    }
    if (found.age() != Inventory.Age.CURRENT) {
      // An old framework beside another often came with some library, and no test uses it.
      boolean alone =
          !present.has(FrameworkJar.JUPITER_API)
              && present.has(FrameworkJar.JUNIT4) != present.has(FrameworkJar.TESTNG);
      boolean hasEngine = framework == FrameworkJar.JUNIT4 && present.has(engine);
      if (!alone && !hasEngine && !isUsed(framework, module.scan())) {
        return;
      }
      if (found.age() == Inventory.Age.TOO_OLD) {
        Refusals.checkStandIn(module, framework, found.entry(), request);
        replaced.put(framework, found);
      }
      wanted.add(framework);
      outdated.add(framework);
    }
    wanted.add(engine);
    // Where a build has left out what its framework needs, the tests fail as they do there.
    if (outdated.contains(framework) || build.list("providers").isEmpty()) {
      wanted.add(
          framework == FrameworkJar.JUNIT4 ? FrameworkJar.HAMCREST : FrameworkJar.JCOMMANDER);
    }
  }

  private TestModule supply(List<Path> classPath) {
    Version platform = platform();
    Refusals.checkSupplied(module, wanted, platform, request);
    List<FrameworkJar.Artifact> artifacts =
        wanted.stream().map(component -> component.releaseFor(platform)).toList();
    Map<FrameworkJar, Path> jars = new JarSupply(module, request, platform).find(artifacts);
    for (Map.Entry<FrameworkJar, Path> jar : jars.entrySet()) {
      Inventory.Found old = replaced.get(jar.getKey());
      if (old == null) {
        classPath.add(jar.getValue());
      } else {
        int given = module.classPath().indexOf(old.entry());
        int merged = classPath.indexOf(old.entry());
        int place = merged >= 0 ? merged : Math.max(0, Math.min(given, classPath.size()));
        classPath.add(place, jar.getValue());
        if (jar.getKey() == FrameworkJar.TESTNG && Files.isRegularFile(old.entry())) {
          classPath.add(place, JarExcerpts.assertionsOf(old.entry(), request.cache()));
        }
        request
            .log()
            .warn(
                "%s is too old for the JUnit Platform: %s stands in for it"
                    .formatted(old.entry().getFileName(), jar.getValue().getFileName()));
      }
    }
    if (outdated.contains(FrameworkJar.JUNIT4) && !replaced.containsKey(FrameworkJar.JUNIT4)) {
      admitOldJunit(classPath, jars);
    }
    List<String> jvmArgs = new ArrayList<>(module.jvmArgs());
    Inventory.Found commons = present.get(FrameworkJar.COMMONS);
    if (commons != null
        && ModulePaths.entries(jvmArgs, module.workingDirectory()).contains(commons.entry())) {
      jvmArgs.addAll(ModulePaths.platformOpens());
    }
    return module.withClassPath(List.copyOf(classPath)).withJvmArgs(List.copyOf(jvmArgs));
  }

  /** A build that uses the Vintage engine itself fails with such a JUnit, and so must isorun. */
  private void admitOldJunit(List<Path> classPath, Map<FrameworkJar, Path> supplied) {
    Inventory.Found own = present.get(FrameworkJar.VINTAGE_ENGINE);
    Path vintage = own == null ? supplied.get(FrameworkJar.VINTAGE_ENGINE) : own.entry();
    if (vintage != null
        && !build.uses(BuildSettings.Provider.SUREFIRE_PLATFORM)
        && !build.uses(BuildSettings.Provider.GRADLE_PLATFORM)) {
      classPath.add(
          Math.max(0, classPath.indexOf(vintage)),
          JarExcerpts.lenientPartsOf(vintage, request.cache()));
    }
  }

  private Version platform() {
    Inventory.Found nameless = null;
    for (FrameworkJar component :
        List.of(
            FrameworkJar.ENGINE,
            FrameworkJar.COMMONS,
            FrameworkJar.JUPITER_API,
            FrameworkJar.LAUNCHER)) {
      Inventory.Found found = present.get(component);
      if (component == FrameworkJar.JUPITER_API && build.bypassesPlatform()) {
        continue;
      }
      if (found != null && !found.version().text().isEmpty()) {
        return found.version().platformOfJunit();
      }
      nameless = found == null ? nameless : found;
    }
    if (nameless != null) {
      throw new SetupException(
          nameless.entry()
              + " holds the JUnit Platform but does not say which version: add "
              + wanted.stream().map(FrameworkJar::artifact).collect(Collectors.joining(", "))
              + " of the same release to the class path");
    }
    return FrameworkJar.OWN_PLATFORM;
  }

  /** Whether compiled tests mention JUnit 4 or TestNG. In doubt they do, so that none is lost. */
  private static boolean isUsed(FrameworkJar framework, List<Path> scan) {
    String mention =
        framework == FrameworkJar.TESTNG
            ? "org/testng/annotations/"
            : "org/junit/(?:Test;|runner/RunWith;)|junit/framework/Test";
    return ClassIndex.anyFileHas(scan, ".class", Pattern.compile(mention));
  }
}
