package dev.isorun.internal.runner.project.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.support.ClassShape;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;

/**
 * Brings a build's classes up to date with edits to its Java sources, if that can leave nothing
 * stale. The proof that it compiles as the build does is made for each file: the text before the
 * edit has to give the very bytes that the build has left.
 */
public final class WarmCompiler implements AutoCloseable {
  /** Why the build has to run. The message completes "because ...". */
  public static final class NeedsBuild extends Exception {
    private static final long serialVersionUID = 1;

    public NeedsBuild(String reason) {
      super(reason);
    }
  }

  /** A class that is older than its source is compiled again by the next build, which is safest. */
  private static final long OLDER_BY_MS = 10_000;

  private final BuildFacts facts;
  private final List<Compilation> compilations = new ArrayList<>();
  private final Set<Compilation> allowed = new HashSet<>();

  /** The text from which each file's classes were made. */
  private final Map<Path, byte[]> texts = new HashMap<>();

  /** The classes of each file for which the proof has been made. */
  private final Map<Path, Map<Path, byte[]>> proven = new HashMap<>();

  /** Call while the classes are those of these sources. */
  public WarmCompiler(BuildFacts facts, Collection<Path> sources) throws IOException {
    this.facts = facts;
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    if (javac != null) {
      facts
          .sectionsWith("compiledTo")
          .forEach(one -> compilations.add(new Compilation(one, javac)));
    }
    for (Path source : sources) {
      if (source.toString().matches(".*(?<!-info)\\.java") && !compilations.isEmpty()) {
        texts.put(source, Files.readAllBytes(source));
      }
    }
  }

  /**
   * Returns whether it has written any class. It writes none unless all files compile.
   *
   * @throws SetupException with the compiler's errors
   */
  public boolean compile(Set<Path> edited) throws NeedsBuild {
    Map<Path, byte[]> newTexts = new HashMap<>();
    Map<Path, Map<Path, byte[]>> newClasses = new HashMap<>();
    List<String> errors = new ArrayList<>();
    try {
      for (Path file : edited) {
        Compilation compilation = compilationOf(file);
        byte[] text = Files.readAllBytes(file);
        if (Arrays.equals(text, texts.get(file))) {
          continue;
        }
        Map<Path, byte[]> before = prove(compilation, file);
        Compilation.Result result =
            compilation.compile(List.of(new Compilation.Source(file, text)));
        errors.addAll(result.errors());
        if (result.errors().isEmpty()) {
          checkNothingGoesStale(file, before, result.classes());
        }
        newTexts.put(file, text);
        newClasses.put(file, result.classes());
      }
      if (!errors.isEmpty() && newTexts.size() > 1) {
        throw new NeedsBuild("one edited file may need what another now declares");
      }
      if (errors.isEmpty()) {
        for (Map.Entry<Path, Map<Path, byte[]>> one : newClasses.entrySet()) {
          write(one.getKey(), one.getValue());
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new NeedsBuild("javac could not be used: " + e);
    }
    if (!errors.isEmpty()) {
      throw new SetupException("the sources do not compile:\n" + String.join("\n", errors));
    }
    texts.putAll(newTexts);
    proven.putAll(newClasses);
    return !newTexts.isEmpty();
  }

  private Compilation compilationOf(Path file) throws NeedsBuild {
    List<Compilation> covering = compilations.stream().filter(one -> one.covers(file)).toList();
    if (!texts.containsKey(file) || covering.size() != 1) {
      throw new NeedsBuild(file + " is not a source of one execution of Maven's compiler");
    }
    if (facts.has("otherStep")) {
      throw new NeedsBuild(facts.text("otherStep") + " may use the sources or the classes");
    }
    Compilation compilation = covering.get(0);
    if (!allowed.contains(compilation)) {
      Optional<String> objection = compilation.objection();
      if (objection.isPresent()) {
        throw new NeedsBuild(objection.get());
      }
      allowed.add(compilation);
    }
    return compilation;
  }

  private Map<Path, byte[]> prove(Compilation compilation, Path file)
      throws IOException, NeedsBuild {
    Map<Path, byte[]> classes = proven.get(file);
    if (classes == null) {
      Compilation.Result result =
          compilation.compile(
              List.of(new Compilation.Source(file, requireNonNull(texts.get(file)))));
      classes = result.classes();
      boolean same = result.errors().isEmpty() && !classes.isEmpty();
      for (Map.Entry<Path, byte[]> one : classes.entrySet()) {
        same &=
            Files.exists(one.getKey())
                && Arrays.equals(one.getValue(), Files.readAllBytes(one.getKey()));
      }
      if (!same) {
        throw new NeedsBuild("javac alone does not give the build's classes for " + file);
      }
      checkNotCopied(file);
      for (Path made : classes.keySet()) {
        checkNotCopied(made);
      }
      proven.put(file, classes);
    }
    return classes;
  }

  /** A build may take the directory of its sources, or of its classes, for one of resources. */
  private void checkNotCopied(Path file) throws NeedsBuild {
    for (Map.Entry<String, String> copied : facts.entries("copied")) {
      Path from = Path.of(copied.getKey());
      if (file.startsWith(from)
          && Files.exists(Path.of(copied.getValue()).resolve(from.relativize(file)))) {
        throw new NeedsBuild("it copies " + file + " as a resource");
      }
    }
  }

  /**
   * A constant, an overload or an annotation can change what other files compile to. None can use a
   * class unless it, or a file between the two, has the name of that class in its text.
   */
  private void checkNothingGoesStale(Path file, Map<Path, byte[]> before, Map<Path, byte[]> after)
      throws IOException, NeedsBuild {
    if (!before.keySet().equals(after.keySet())) {
      throw new NeedsBuild(file + " has gained or lost a class");
    }
    if (before.entrySet().stream()
        .allMatch(
            one -> shapeOf(one.getValue()) == shapeOf(requireNonNull(after.get(one.getKey()))))) {
      return;
    }
    // Of all the file's classes, since one may hand on what another declares.
    Set<String> names = new TreeSet<>();
    before
        .keySet()
        .forEach(
            made -> names.add(String.valueOf(made.getFileName()).replaceFirst("(?<=.)[$.].*", "")));
    for (String name : names) {
      if (isNamedOutside(file, name)) {
        throw new NeedsBuild("other sources may use the declarations of " + name);
      }
    }
  }

  private static long shapeOf(byte[] classFile) {
    return ClassShape.hash(new ClassReader(classFile), Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC);
  }

  /** Looks beside each root too, where other languages keep their sources. */
  private boolean isNamedOutside(Path own, String name) throws IOException {
    if (!name.matches("\\w+")) {
      return true;
    }
    Pattern word = Pattern.compile("\\b" + name + "\\b");
    for (Path root :
        compilations.stream()
            .flatMap(one -> one.roots().stream())
            .filter(Files::isDirectory)
            .map(root -> root.endsWith("java") ? requireNonNull(root.getParent()) : root)
            .distinct()
            .toList()) {
      try (Stream<Path> files = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
        for (Path other :
            files
                .filter(
                    path ->
                        path.toString().matches(".*\\.(java|kt|groovy|scala|aj)")
                            && Files.isRegularFile(path))
                .toList()) {
          if (!other.equals(own) && word.matcher(Files.readString(other, ISO_8859_1)).find()) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static void write(Path source, Map<Path, byte[]> classes) throws IOException {
    FileTime time = FileTime.fromMillis(Files.getLastModifiedTime(source).toMillis() - OLDER_BY_MS);
    for (Map.Entry<Path, byte[]> one : classes.entrySet()) {
      Files.write(one.getKey(), one.getValue());
      Files.setLastModifiedTime(one.getKey(), time);
    }
  }

  @Override
  public void close() {
    compilations.forEach(Compilation::close);
  }
}
