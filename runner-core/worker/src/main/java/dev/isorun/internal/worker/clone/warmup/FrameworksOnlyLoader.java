package dev.isorun.internal.worker.clone.warmup;

import dev.isorun.internal.worker.support.ServiceFiles;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The context class loader during a warm-up. It hides the resources through which JUnit and TestNG
 * find a project's listeners, extensions, engines and settings.
 */
final class FrameworksOnlyLoader extends ClassLoader {
  private static final String ENGINES = "META-INF/services/org.junit.platform.engine.TestEngine";

  /** The classes of the engines that there are samples for. */
  private static final List<String> KNOWN_ENGINES =
      Arrays.asList(
          "org.junit.jupiter.engine.JupiterTestEngine",
          "org.junit.vintage.engine.VintageTestEngine",
          "org.junit.support.testng.engine.TestNGTestEngine");

  private @Nullable List<URL> engineFiles;

  FrameworksOnlyLoader(ClassLoader parent) {
    super(parent);
  }

  @Override
  public @Nullable URL getResource(String name) {
    return isHidden(name) ? null : super.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    // Searches even for a hidden name, since a clone's searches should find that code warm.
    List<URL> found = Collections.list(super.getResources(name));
    if (name.equals(ENGINES)) {
      if (engineFiles == null) {
        engineFiles = new ArrayList<>();
        for (URL file : found) {
          if (namesOnlyKnownEngines(file)) {
            engineFiles.add(file);
          }
        }
      }
      return Collections.enumeration(engineFiles);
    }
    return isHidden(name) ? Collections.emptyEnumeration() : Collections.enumeration(found);
  }

  private static boolean isHidden(String name) {
    return name.equals("junit-platform.properties")
        || name.startsWith("META-INF/services/org.testng.")
        || (name.startsWith("META-INF/services/org.junit.")
            && !name.endsWith(".DiscoverySelectorIdentifierParser"));
  }

  private static boolean namesOnlyKnownEngines(URL file) throws IOException {
    return KNOWN_ENGINES.containsAll(ServiceFiles.providers(file));
  }
}
