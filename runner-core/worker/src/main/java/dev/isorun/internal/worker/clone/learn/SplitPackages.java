package dev.isorun.internal.worker.clone.learn;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * Finds the packages that have classes both in a directory and in a jar with a version, a seal or a
 * signature, as when tests run against their project's jar. The class that loads first decides
 * whether the package has those, so a template must load none of them.
 */
final class SplitPackages {
  private static final String OF_PACKAGE = "(?i)(Implementation|Specification)-.*|Sealed";

  private final ClassLoader loader;

  /** For each package's path, such jars. */
  private final Map<String, Set<String>> known = new HashMap<>();

  SplitPackages(ClassLoader loader) {
    this.loader = loader;
  }

  /** Whether this class is in such a package. */
  boolean holds(String className) throws IOException {
    return !jarsOf(Collections.singletonList(className)).isEmpty();
  }

  /** The jars that share these classes' packages with a directory, as {@link #jarOf} names them. */
  Set<String> jarsOf(List<String> classNames) throws IOException {
    Set<String> jars = new HashSet<>();
    for (String name : classNames) {
      String path = name.substring(0, name.lastIndexOf('.') + 1).replace('.', '/');
      // The package with no name has no version either.
      if (!path.isEmpty() && !known.containsKey(path)) {
        known.put(path, find(path));
      }
      jars.addAll(known.getOrDefault(path, Collections.emptySet()));
    }
    return jars;
  }

  /** The part of a resource's URL that names its jar. */
  static String jarOf(String url) {
    return url.substring(0, url.lastIndexOf("!/") + 1);
  }

  private Set<String> find(String path) throws IOException {
    List<URL> places = Collections.list(loader.getResources(path));
    Set<String> jars = new HashSet<>();
    for (URL directory : places) {
      for (URL jar :
          directory.getProtocol().equals("file") ? places : Collections.<URL>emptyList()) {
        if (jar.getProtocol().equals("jar") && describes(jar, path) && hasClasses(directory)) {
          jars.add(jarOf(jar.toString()));
        }
      }
    }
    return jars;
  }

  private static boolean describes(URL place, String path) throws IOException {
    JarURLConnection connection = (JarURLConnection) place.openConnection();
    connection.setUseCaches(false);
    try (JarFile jar = connection.getJarFile()) {
      Manifest manifest = jar.getManifest();
      return manifest != null
          && (!manifest.getEntries().isEmpty()
              || manifest.getMainAttributes().keySet().stream()
                  .anyMatch(key -> key.toString().matches(OF_PACKAGE)))
          && jar.stream()
              .map(entry -> entry.getName())
              .anyMatch(
                  name ->
                      name.startsWith(path)
                          && name.endsWith(".class")
                          && name.indexOf('/', path.length()) < 0);
    }
  }

  private static boolean hasClasses(URL directory) throws IOException {
    try {
      String[] names = new File(directory.toURI()).list();
      return names != null && Arrays.stream(names).anyMatch(name -> name.endsWith(".class"));
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
