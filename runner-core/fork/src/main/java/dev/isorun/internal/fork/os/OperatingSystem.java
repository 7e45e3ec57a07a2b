package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.Shell;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that the runner asks of the system it runs on. {@link Portable} answers for any Unix, and a
 * class for one system overrides what that system does otherwise.
 */
public interface OperatingSystem {
  OperatingSystem CURRENT = current();

  private static OperatingSystem current() {
    String name = System.getProperty("os.name");
    if (name.startsWith("Windows")) {
      // The runner provides one that calls the system through JNA, which the test API must not
      // bring.
      return ServiceLoader.load(OperatingSystem.class, OperatingSystem.class.getClassLoader())
          .findFirst()
          .filter(provided -> System.getProperty("os.arch").endsWith("64"))
          .orElseGet(Windows::new);
    }
    if (name.startsWith("Mac")) {
      return new MacOs();
    }
    return name.equals("Linux") && new File("/proc/self/environ").exists()
        ? new Linux()
        : new Portable();
  }

  /** Call before this JVM starts its first process, and only where the JVM is isorun's own. */
  void speedUpProcessStarts();

  /**
   * For the forks of one run. {@code temporaryRoot} is removed if this JVM is killed, where that
   * can be done.
   */
  ProcessControl processControl(String runToken, Path temporaryRoot) throws IOException;

  /** This process's arguments as they were typed, from those that {@code main} was given. */
  String[] ownArguments(String[] given);

  /** Words to put before a command, so that Ctrl-C in the terminal does not reach it. */
  List<String> detaching();

  /** The file name of a program such as {@code java}. */
  String program(String name);

  /** The file name of a tool's launch script, which on Windows ends in {@code windowsSuffix}. */
  String script(String name, String windowsSuffix);

  /** The command that runs a script, even if an archive or a checkout has lost its permissions. */
  List<String> commandFor(File script);

  /** Words to put before a command that is to outlive this JVM. */
  List<String> backgrounding();

  /** The shell into which the user would paste a command. */
  Shell shell();

  /** Two variables are the same if this finds their names equal. */
  Comparator<String> variableNames();

  /** The variables that stay in a cleared environment, since hardly a program runs without them. */
  List<String> essentialVariables();

  /**
   * Words to put between a wrapper and its program, to restore what the system takes from a script.
   */
  List<String> afterWrapper(Function<String, @Nullable String> variables);

  /** The most characters that a JVM's class path, or its options together, can safely have. */
  int longestArgument();

  /** The signal, or on Windows the fault, that may have ended a process with this exit code. */
  @Nullable String signal(int exitCode);

  /** The variable that names libraries to load into a process before all others. */
  String preloadVariable();

  /** Whether that variable can hold this path. */
  boolean canPreload(String library);

  /** Empty where there is none that matters. */
  Optional<ProcessLimit> processLimit();

  /** The bytes that this container or machine has, or {@link Long#MAX_VALUE}. */
  long memoryLimit();

  /** The name as {@code uname -n} gives it, without a DNS look-up where that can be avoided. */
  String hostName() throws IOException;

  /** Whether this file descriptor of the process is a terminal. */
  boolean isTerminal(int descriptor);

  /** This process's stdout (1) or stderr (2), for text in UTF-8. */
  OutputStream standardStream(int descriptor);

  /** When a file or its attributes last changed, which no ordinary program can set back. */
  FileTime changeTime(Path file) throws IOException;

  /** Whether a fork can list its open files and ports. */
  boolean showsDescriptors();

  /** Paths that lead to the files into which this process's output is redirected. */
  List<Path> redirectedOutput();
}
