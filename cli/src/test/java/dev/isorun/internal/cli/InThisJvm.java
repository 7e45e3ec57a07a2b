package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Carries out a command line in the tests' own JVM, which spares the start and the warm-up of a
 * runner. Builds and forks are real processes all the same.
 *
 * <p>The runner reads its working directory and variables from its process, so both are changed for
 * the time of the command. Java has no call for that, and keeps copies that have to change too.
 * This is sound only because a JVM runs one test at a time.
 */
final class InThisJvm {
  private interface Libc extends Library {
    int chdir(String path) throws LastErrorException;

    int setenv(String name, String value, int overwrite) throws LastErrorException;

    int unsetenv(String name) throws LastErrorException;
  }

  private static final Libc LIBC = Native.load("c", Libc.class);

  private InThisJvm() {}

  /** A null value in {@code variables} unsets. */
  static Ran run(
      Path directory, Map<String, String> variables, Cancellation cancellation, String... args) {
    try {
      Path usualDirectory = Path.of("").toAbsolutePath();
      Map<String, String> usualVariables = setVariables(variables);
      try {
        changeDirectory(directory.toRealPath());
        return execute(directory, cancellation, args);
      } finally {
        changeDirectory(usualDirectory);
        setVariables(usualVariables);
      }
    } catch (IOException | ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static Ran execute(Path directory, Cancellation cancellation, String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    RunEnvironment environment =
        new RunEnvironment(
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            System.getenv(),
            stream -> false,
            TuningCases::programs);

    CompletableFuture<Void> limit =
        CompletableFuture.runAsync(
            () -> cancellation.cancel(Cancellation.Reason.INTERRUPT),
            CompletableFuture.delayedExecutor(Isorun.LIMIT_MINUTES, TimeUnit.MINUTES));
    int exitCode = Main.execute(new Invoker(environment, cancellation), args);
    assertThat(limit.cancel(false)).as("that it ended in time:%n%s%s", out, err).isTrue();
    return new Ran(exitCode, out.toString(UTF_8), err.toString(UTF_8), directory);
  }

  private static void changeDirectory(Path directory) throws ReflectiveOperationException {
    String name = directory.toString();
    LIBC.chdir(name);
    System.setProperty("user.dir", name);
    FileSystem paths = FileSystems.getDefault();
    field(paths.getClass(), "defaultDirectory").set(paths, name.getBytes(NativeText.CHARSET));
    Object files = field(File.class, "fs").get(null);
    field(files.getClass(), "userDir").set(files, name);
  }

  /** Returns the values that they had. */
  private static Map<String, String> setVariables(Map<String, String> variables)
      throws ReflectiveOperationException {
    @SuppressWarnings("unchecked") // It is the map behind System.getenv().
    Map<String, String> copy =
        (Map<String, String>) field(System.getenv().getClass(), "m").get(System.getenv());
    Map<String, String> before = new HashMap<>();
    variables.forEach(
        (name, value) -> {
          if (value == null) {
            LIBC.unsetenv(name);
            before.put(name, copy.remove(name));
          } else {
            LIBC.setenv(name, value, 1);
            before.put(name, copy.put(name, value));
          }
        });
    return before;
  }

  /** Whatever the case of its name, which differs between releases of the JDK. */
  private static Field field(Class<?> type, String name) {
    Field field =
        ReflectionSupport.findFields(
                type,
                each -> each.getName().equalsIgnoreCase(name),
                HierarchyTraversalMode.TOP_DOWN)
            .get(0);
    field.setAccessible(true);
    return field;
  }
}
