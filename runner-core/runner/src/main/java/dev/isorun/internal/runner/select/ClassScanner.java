package dev.isorun.internal.runner.select;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Lists the classes in directories and jars, without loading any. */
public final class ClassScanner {
  private static final Pattern NOT_A_TEST =
      Pattern.compile("^META-INF/|(^|/)(module|package)-info\\.class$|\\$\\d");

  private ClassScanner() {}

  /** Binary names, sorted. A root that does not exist has none. */
  public static List<String> classesIn(List<Path> roots) {
    Set<String> names = new TreeSet<>();
    for (Path root : roots) {
      for (String entry : entriesOf(root)) {
        if (entry.endsWith(".class") && !NOT_A_TEST.matcher(entry).find()) {
          names.add(entry.substring(0, entry.length() - ".class".length()).replace('/', '.'));
        }
      }
    }
    return List.copyOf(names);
  }

  /** The resource names in a class path entry. Those of directories end with a slash. */
  public static List<String> entriesOf(Path root) {
    List<String> entries = new ArrayList<>();
    try {
      if (Files.isDirectory(root)) {
        list(root, "", entries, 0);
      } else if (Files.exists(root)) {
        try (ZipFile jar = new ZipFile(root.toFile())) {
          jar.stream().forEach(entry -> entries.add(entry.getName()));
        }
      }
    } catch (ZipException e) {
      throw new UsageException(root + " is neither a directory nor a sound jar: " + e.getMessage());
    } catch (IOException e) {
      throw IoErrors.cannot("read " + root, e);
    }
    return entries;
  }

  private static void list(Path directory, String prefix, List<String> entries, int depth)
      throws IOException {
    try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
      for (Path child : children) {
        String name = prefix + child.getFileName();
        // Hidden directories hold no packages, and the depth ends a loop of links.
        if (name.endsWith(".class") || !Files.isDirectory(child)) {
          entries.add(name);
        } else if (depth < 40 && !name.startsWith(".", prefix.length())) {
          entries.add(name + "/");
          list(child, name + "/", entries, depth + 1);
        }
      }
    }
  }
}
