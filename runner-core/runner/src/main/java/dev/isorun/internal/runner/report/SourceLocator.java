package dev.isorun.internal.runner.report;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the place in a project's sources where a test failed. */
final class SourceLocator {
  /** A file, and a line in it or 0. */
  record Location(Path file, int line) {}

  /** A place that a failure names; {@code own} if it is in the test's class. */
  private record Frame(String className, String fileName, int line, boolean own) {}

  private static final Pattern FRAME =
      Pattern.compile(
          "^[ \\t]+at (?:[^/\\s]*/){0,2}([^/\\s(]+)\\.[^.(\\n]+\\(([^:()\\n]+):(\\d{1,9})\\)",
          Pattern.MULTILINE);
  private static final Pattern ASSERTION =
      Pattern.compile("(?:^|\\s)([^\\s:]{1,500}\\.(?:cc?|cpp|cxx|cu|hip|h|hpp)):(\\d{1,9}): ");
  private static final List<String> LANGUAGES = List.of(".java", ".kt", ".groovy", ".scala");
  private static final Set<String> OUTPUT = Set.of("target", "build", "node_modules");

  private final Path root;

  SourceLocator(Path projectRoot) {
    root = projectRoot.toAbsolutePath().normalize();
  }

  /**
   * The innermost frame in the test's own class; else the innermost in any of the project's
   * sources; else the file of the test's class.
   */
  Optional<Location> locate(
      @Nullable String module, @Nullable String className, @Nullable String stackTrace) {
    List<Frame> frames = frames(requireNonNullElse(className, ""), stackTrace);
    List<Path> files = filesNamed(frames.stream().map(Frame::fileName).collect(Collectors.toSet()));
    for (Frame frame : frames) {
      int dot = frame.className().lastIndexOf('.');
      String tail = "/" + frame.className().substring(0, dot + 1).replace('.', '/');
      Optional<Path> file =
          files.stream()
              .filter(path -> path.toFile().getName().equals(frame.fileName()))
              // Kotlin need not keep a class in the directory of its package.
              .filter(
                  path ->
                      relative(path).endsWith(tail + frame.fileName())
                          || (frame.own() && frame.fileName().endsWith(".kt")))
              .min(
                  Comparator.comparingInt((Path path) -> distance(path, module))
                      .thenComparing(Comparator.naturalOrder()));
      if (file.isPresent()) {
        return Optional.of(new Location(file.get(), frame.line()));
      }
    }
    return Optional.empty();
  }

  /** The file and line with which the message of a failed GoogleTest assertion starts. */
  Optional<Location> locateAssertion(@Nullable String message) {
    Matcher place = ASSERTION.matcher(requireNonNullElse(message, ""));
    if (!place.find()) {
      return Optional.empty();
    }
    // The path is the compiler's: absolute, or relative to a build directory that is not known.
    String tail = "/" + place.group(1).replaceFirst("^(\\.{0,2}/)+", "");
    return filesNamed(Set.of(tail.substring(tail.lastIndexOf('/') + 1))).stream()
        .filter(file -> file.toString().endsWith(tail) || tail.endsWith(relative(file)))
        .min(Comparator.naturalOrder())
        .map(file -> new Location(file, Integer.parseInt(place.group(2))));
  }

  private static List<Frame> frames(String testClass, @Nullable String stackTrace) {
    String outer = outermost(testClass);
    List<Frame> frames = new ArrayList<>();
    Matcher frame = FRAME.matcher(requireNonNullElse(stackTrace, ""));
    while (frame.find()) {
      boolean own = outermost(frame.group(1)).equals(outer);
      frames.add(new Frame(frame.group(1), frame.group(2), Integer.parseInt(frame.group(3)), own));
    }
    frames.sort(Comparator.comparing(candidate -> !candidate.own()));
    for (String extension : LANGUAGES) {
      frames.add(
          new Frame(outer, outer.substring(outer.lastIndexOf('.') + 1) + extension, 0, true));
    }
    return frames;
  }

  private static String outermost(String className) {
    int inner = className.indexOf('$');
    return inner < 0 ? className : className.substring(0, inner);
  }

  /** Lowest for a file in the test's own module, whose name may end in an execution or task. */
  private int distance(Path file, @Nullable String module) {
    String path = relative(file);
    int sources = path.indexOf("/src/");
    String directory = path.substring(0, Math.max(0, sources));
    return ("/" + requireNonNullElse(module, "")).startsWith(directory) ? -directory.length() : 1;
  }

  private String relative(Path file) {
    return "/" + root.relativize(file).toString().replace('\\', '/');
  }

  /**
   * Searches anew for each of a run's few annotations: a large project has too many files to hold.
   */
  private List<Path> filesNamed(Set<String> names) {
    Search search = new Search(names);
    try {
      Files.walkFileTree(root, search);
    } catch (IOException e) {
      // An annotation without a place still shows the failure.
    }
    return search.found;
  }

  private final class Search extends SimpleFileVisitor<Path> {
    private final Set<String> wanted;
    private final List<Path> found = new ArrayList<>();

    Search(Set<String> wanted) {
      this.wanted = wanted;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      String name = String.valueOf(directory.getFileName());
      // Under src/, "build" is a package like any other.
      boolean skip =
          name.startsWith(".") || (OUTPUT.contains(name) && !relative(directory).contains("/src/"));
      return skip && !directory.equals(root)
          ? FileVisitResult.SKIP_SUBTREE
          : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      if (wanted.contains(String.valueOf(file.getFileName()))) {
        found.add(file);
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) {
      return FileVisitResult.CONTINUE;
    }
  }
}
