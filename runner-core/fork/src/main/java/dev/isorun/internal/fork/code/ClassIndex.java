package dev.isorun.internal.fork.code;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Opcodes;

/** Reads the class files of a class path, without loading any. */
public final class ClassIndex implements AutoCloseable {
  private static final int MOST_SCANNED = 20_000;

  /** A larger file is data, and neither code nor configuration. */
  private static final long LARGEST_SEARCHED = 4 << 20;

  /** The offset of the low byte of a class file's major version. */
  private static final int VERSION = 7;

  private final List<Path> classPath;
  private final URLClassLoader resources;

  public ClassIndex(List<Path> classPath) {
    this.classPath = classPath;
    this.resources =
        new URLClassLoader(classPath.stream().map(ClassIndex::url).toArray(URL[]::new), null);
  }

  private static URL url(Path entry) {
    try {
      return entry.toUri().toURL();
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Null for a class of the JDK, and for one that cannot be read. */
  public byte @Nullable [] bytes(String className) {
    String file = className.replace('.', '/') + ".class";
    try (InputStream in =
        resources.findResource(file) == null ? null : resources.getResourceAsStream(file)) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      return null;
    }
  }

  /** As {@link #bytes}, and also null for a damaged file, which no JVM would load either. */
  public @Nullable ClassReader reader(String className) {
    byte[] bytes = bytes(className);
    if (bytes == null) {
      return null;
    }
    try {
      // ASM refuses a version that is newer than itself, though instructions stay the same.
      bytes[VERSION] = Opcodes.V17;
      return new ClassReader(bytes);
    } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
      return null;
    }
  }

  /** Shows a class to the visitor, as far as it can be read, without its debugging data. */
  public void visit(String className, ClassVisitor visitor) {
    ClassReader reader = reader(className);
    try {
      if (reader != null) {
        reader.accept(visitor, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
      // No JVM will run it either, and the test that needs it says so.
    }
  }

  /** A class and its superclasses, up to those of the test framework. */
  public List<String> hierarchy(String className) {
    List<String> names = new ArrayList<>();
    String name = className;
    for (ClassReader file = reader(name); file != null; file = reader(name)) {
      if (name.startsWith("junit.") || names.contains(name)) {
        break;
      }
      names.add(name);
      name = file.getSuperName().replace('/', '.');
    }
    return names;
  }

  /**
   * Whether a file in one of these directories or jars has such text, or may have because it cannot
   * be read.
   *
   * @param suffix of the files to search
   */
  public static boolean anyFileHas(List<Path> roots, String suffix, Pattern text) {
    for (Path root : roots) {
      try (FileSystem jar = Files.isDirectory(root) ? null : FileSystems.newFileSystem(root);
          Stream<Path> tree = Files.walk(jar == null ? root : jar.getPath("/"))) {
        for (Path file : tree.filter(path -> path.toString().endsWith(suffix)).toList()) {
          if (Files.isRegularFile(file)
              && Files.size(file) <= LARGEST_SEARCHED
              && text.matcher(Files.readString(file, StandardCharsets.ISO_8859_1)).find()) {
            return true;
          }
        }
      } catch (IOException | UncheckedIOException | ProviderNotFoundException e) {
        return true;
      }
    }
    return false;
  }

  /** Whether a class refers to any of the others. */
  public boolean mentions(String className, Collection<String> others) {
    byte[] bytes = bytes(className);
    String text = bytes == null ? "" : new String(bytes, UTF_8);
    return others.stream().anyMatch(other -> text.contains(other.replace('.', '/')));
  }

  /** The project's own classes: those in the directories of the class path. */
  public List<String> inDirectories() {
    List<String> names = new ArrayList<>();
    for (Path entry : classPath) {
      try (Stream<Path> files = Files.isDirectory(entry) ? Files.walk(entry) : Stream.empty()) {
        files
            .limit(MOST_SCANNED)
            .map(file -> entry.relativize(file).toString())
            .filter(file -> file.endsWith(".class"))
            .map(file -> file.replaceFirst("\\.class$", "").replace(File.separatorChar, '.'))
            .sorted()
            .forEach(names::add);
      } catch (IOException | UncheckedIOException e) {
        // Its classes are only hints for a cure.
      }
    }
    return names;
  }

  @Override
  public void close() {
    try {
      resources.close();
    } catch (IOException e) {
      // Nothing was written.
    }
  }
}
