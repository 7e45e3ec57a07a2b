package dev.isorun.internal.probe;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Finds the files and directories that a POM names in the configuration of a plugin. */
final class ConfiguredPaths {
  private ConfiguredPaths() {}

  /**
   * Those that exist, but for directories so wide that they say nothing: the module's own, those
   * above it, and places such as the JDK or the temporary directory.
   *
   * @param evaluate replaces the expressions in a value
   */
  static Set<Path> in(Xpp3Dom configuration, Path module, UnaryOperator<String> evaluate) {
    Set<Path> paths = new LinkedHashSet<>();
    for (Xpp3Dom child : configuration.getChildren()) {
      paths.addAll(in(child, module, evaluate));
    }
    String value = configuration.getValue();
    if (value != null && configuration.getAttribute("default-value") == null
        || isWritten(configuration)) {
      try {
        Path path = module.resolve(evaluate.apply(String.valueOf(value).trim())).normalize();
        if (Files.isRegularFile(path) || (Files.isDirectory(path) && !isWide(path, module))) {
          paths.add(path);
        }
      } catch (InvalidPathException e) {
        // Most values are not paths.
      }
    }
    return paths;
  }

  /** A parameter with a default has its own property as its value, unless the POM gives one. */
  private static boolean isWritten(Xpp3Dom parameter) {
    return parameter.getValue() != null && !parameter.getValue().matches("\\$\\{[^}]*}");
  }

  private static boolean isWide(Path directory, Path module) {
    return module.startsWith(directory)
        || directory.getNameCount() < 2
        || Stream.of("java.home", "maven.home", "user.home", "java.io.tmpdir")
            .map(name -> Paths.get(System.getProperty(name, "/")))
            .anyMatch(known -> known.startsWith(directory))
        || directory.endsWith(".git")
        || directory.endsWith(".m2/repository");
  }
}
