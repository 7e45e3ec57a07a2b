package dev.isorun.internal.runner.project.compile;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import org.jspecify.annotations.Nullable;

/** One execution of Maven's compiler plugin, which this JVM's javac can repeat for a few files. */
final class Compilation implements AutoCloseable {
  /** A source file, as it was at one time. */
  record Source(Path file, byte[] bytes) {}

  /**
   * @param classes the bytes of each class file, by where it belongs
   * @param errors with file and line
   */
  record Result(Map<Path, byte[]> classes, List<String> errors) {}

  private static final String PROCESSORS =
      "META-INF/services/javax.annotation.processing.Processor";

  /** javac loads these from the class path even where it runs no processor. */
  private static final String PLUGINS = "META-INF/services/com.sun.source.util.Plugin";

  private final BuildFacts facts;
  private final JavaCompiler javac;
  private @Nullable StandardJavaFileManager files;

  Compilation(BuildFacts facts, JavaCompiler javac) {
    this.facts = facts;
    this.javac = javac;
  }

  List<Path> roots() {
    return facts.paths("compiledRoot");
  }

  boolean covers(Path source) {
    return roots().stream().anyMatch(source::startsWith);
  }

  /** Why only the build can do this. The text completes "because ...". */
  Optional<String> objection() {
    if (facts.has("onlyByBuild")) {
      return Optional.of("its compiler has the setting " + facts.text("onlyByBuild"));
    }
    if (!FileTrees.real(facts.path("compilerHome"))
        .equals(FileTrees.real(Path.of(System.getProperty("java.home"))))) {
      return Optional.of("it compiles with another JDK than isorun's");
    }
    for (Path entry : facts.paths("compilerClassPath")) {
      if (Files.exists(entry.resolve("module-info.class"))
          && entry.startsWith(facts.path("compiledTo").resolve("..").normalize())) {
        return Optional.of("it is on the module path");
      }
      if (!facts.text("proc").equals("none") && has(entry, PROCESSORS)) {
        return Optional.of(entry.getFileName() + " has an annotation processor");
      }
      if (has(entry, PLUGINS)) {
        return Optional.of(entry.getFileName() + " has a plugin for javac");
      }
    }
    return Optional.empty();
  }

  private static boolean has(Path entry, String file) {
    try (JarFile jar = new JarFile(entry.toFile(), false)) {
      return jar.getEntry(file) != null;
    } catch (IOException noJar) {
      return Files.exists(entry.resolve(file));
    }
  }

  /** Writes no file. Throws if the text is not in the build's encoding, or an option is unknown. */
  Result compile(List<Source> sources) throws IOException {
    Charset charset =
        facts.has("encoding") ? Charset.forName(facts.text("encoding")) : Charset.defaultCharset();
    List<JavaFileObject> units = new ArrayList<>();
    for (Source source : sources) {
      String text = charset.newDecoder().decode(ByteBuffer.wrap(source.bytes())).toString();
      units.add(
          new SimpleJavaFileObject(source.file().toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
              return text;
            }
          });
    }
    List<String> options = new ArrayList<>(facts.texts("compilerOption"));
    options.addAll(List.of("-proc:none", "-implicit:none"));
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    Map<Path, ByteArrayOutputStream> written = new HashMap<>();
    boolean compiled =
        javac
            .getTask(new StringWriter(), inMemory(written), diagnostics, options, null, units)
            .call();
    Map<Path, byte[]> classes = new HashMap<>();
    written.forEach((file, bytes) -> classes.put(file, bytes.toByteArray()));
    return new Result(
        classes, compiled ? List.of() : errorsIn(diagnostics, options.contains("-Werror")));
  }

  private static List<String> errorsIn(
      DiagnosticCollector<JavaFileObject> all, boolean warningsToo) {
    List<String> errors = new ArrayList<>();
    for (Diagnostic<? extends JavaFileObject> one : all.getDiagnostics()) {
      if (warningsToo || one.getKind() == Diagnostic.Kind.ERROR) {
        String place =
            one.getSource() == null
                ? ""
                : "%s:%d:%d: "
                    .formatted(
                        one.getSource().getName(), one.getLineNumber(), one.getColumnNumber());
        errors.add(place + one.getMessage(null));
      }
    }
    return errors.isEmpty() ? List.of("javac failed") : errors;
  }

  private JavaFileManager inMemory(Map<Path, ByteArrayOutputStream> written) throws IOException {
    if (files == null) {
      files = javac.getStandardFileManager(null, null, null);
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, facts.paths("compilerClassPath"));
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
    }
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
        Path file = facts.path("compiledTo").resolve(className.replace('.', '/') + ".class");
        return new SimpleJavaFileObject(file.toUri(), kind) {
          @Override
          public OutputStream openOutputStream() {
            return written.computeIfAbsent(file, first -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }

  @Override
  public void close() {
    try {
      if (files != null) {
        files.close();
      }
    } catch (IOException e) {
      // It has only read.
    }
  }
}
