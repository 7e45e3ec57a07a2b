package dev.isorun.internal.runner.project.frameworks;

import dev.isorun.internal.runner.project.Version;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The test frameworks on a class path, found by what its jars and directories hold. */
final class Inventory {
  /**
   * The first entry that holds a component.
   *
   * @param version empty where the entry does not say
   */
  record Found(Path entry, Version version, Age age) {}

  /** How a release of JUnit 3 or 4, or of TestNG, fits the engine that runs its tests. */
  enum Age {
    CURRENT,
    /** It works, if a later release behind it supplies the classes that it lacks. */
    INCOMPLETE,
    /** A later release has to take its place. */
    TOO_OLD
  }

  private final Map<FrameworkJar, Found> found = new EnumMap<>(FrameworkJar.class);
  private final Set<Path> seen = new HashSet<>();

  private Inventory() {}

  static Inventory of(List<Path> entries) {
    Inventory inventory = new Inventory();
    entries.forEach(inventory::inspect);
    return inventory;
  }

  boolean has(FrameworkJar component) {
    return found.containsKey(component);
  }

  @Nullable Found get(FrameworkJar component) {
    return found.get(component);
  }

  private void inspect(Path entry) {
    if (!seen.add(entry)) {
      return;
    }
    File file = entry.toFile();
    if (file.isDirectory()) {
      record(entry, name -> new File(file, name).exists(), new Attributes());
      return;
    }
    try (JarFile jar = new JarFile(file, false)) {
      Manifest manifest = jar.getManifest();
      Attributes attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
      record(entry, name -> jar.getEntry(name) != null, attributes);
      String linked = attributes.getValue(Attributes.Name.CLASS_PATH);
      for (String link : linked == null ? new String[0] : linked.strip().split("\\s+")) {
        URI target = entry.toUri().resolve(link);
        if ("file".equals(target.getScheme())) {
          inspect(Path.of(target));
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      // The JVM passes over such an entry too.
    }
  }

  private void record(Path entry, Predicate<String> holds, Attributes manifest) {
    for (FrameworkJar component : FrameworkJar.values()) {
      if (!has(component) && holds.test(component.marker())) {
        Version version = version(component, entry, manifest);
        found.put(component, new Found(entry, version, ageOf(component, version, holds)));
      }
    }
  }

  private static Age ageOf(FrameworkJar component, Version version, Predicate<String> holds) {
    if (component == FrameworkJar.JUNIT4 && !holds.test("org/junit/rules/Stopwatch.class")) {
      // That class came with 4.12, Test with 4.0, and TestRule with 4.9, whose
      // runners are the first that can be filtered more than once.
      return holds.test("org/junit/Test.class") && !holds.test("org/junit/rules/TestRule.class")
          ? Age.TOO_OLD
          : Age.INCOMPLETE;
    }
    boolean oldTestNg =
        component == FrameworkJar.TESTNG
            && (version.text().isEmpty()
                ? !holds.test("org/testng/IDataProviderListener.class")
                : version.isBefore("6.14.3"));
    return oldTestNg ? Age.TOO_OLD : Age.CURRENT;
  }

  private static Version version(FrameworkJar component, Path entry, Attributes manifest) {
    String title = manifest.getValue("Implementation-Title");
    String bundle = manifest.getValue("Bundle-SymbolicName");
    String version = null;
    // The manifest of a jar that merges several libraries speaks of something else.
    if (component.artifact().equalsIgnoreCase(title)) {
      version = manifest.getValue("Implementation-Version");
    }
    if (version == null && component.group().equals(bundle)) {
      version = manifest.getValue("Bundle-Version");
    }
    Matcher named =
        Pattern.compile(component.artifact() + "-(\\d.*)\\.jar").matcher("" + entry.getFileName());
    if (version == null && named.matches()) {
      version = named.group(1);
    }
    return new Version(version == null ? "" : version.strip());
  }
}
