package dev.isorun.internal.fork.os;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that the runner asks of the system it runs on. {@link Portable} answers with the JDK's means
 * alone, and a class for one system overrides what that system does better.
 */
public interface OperatingSystem {
  OperatingSystem CURRENT =
      new File("/proc/self/environ").exists() && System.getProperty("os.name").equals("Linux")
          ? new Linux()
          : new Portable();

  /** Call before this JVM starts its first process, and only where the JVM is isorun's own. */
  void speedUpProcessStarts();

  /**
   * For the forks of one run. {@code temporaryRoot} is removed if this JVM is killed, where that
   * can be done.
   */
  ProcessControl processControl(String runToken, Path temporaryRoot) throws IOException;

  /** Words to put before a command, so that Ctrl-C in the terminal does not reach it. */
  List<String> detaching();

  /** The file name of a program such as {@code java}. */
  String program(String name);

  /** The file name of a tool's launch script, which on Windows ends in {@code windowsSuffix}. */
  String script(String name, String windowsSuffix);

  /** The command that runs a script, even if an archive or a checkout has lost its permissions. */
  List<String> commandFor(File script);

  /** Whether a program's bare name has to be left to the system to look up. */
  boolean findsProgramsItself();

  /** The most characters that one argument of a command can safely have. */
  int longestArgument();

  /** The signal that ended a process with this exit code, if one may have. */
  @Nullable String signal(int exitCode);

  /** The variable that names libraries to load into a process before all others. */
  String preloadVariable();

  /** Whether that variable can hold this path. */
  boolean canPreload(String library);

  /** Empty where there is none that matters. */
  Optional<ProcessLimit> processLimit();

  /** The bytes that this container may use, or {@link Long#MAX_VALUE}. */
  long memoryLimit();

  /** The name as {@code uname -n} gives it, without a DNS look-up where that can be avoided. */
  String hostName() throws IOException;

  /** Whether this file descriptor of the process is a terminal. */
  boolean isTerminal(int descriptor);

  /** Paths that lead to the files into which this process's output is redirected. */
  List<Path> redirectedOutput();
}
