package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.ExternalCommand;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Any system, as far as the JDK shows it. */
class Portable implements OperatingSystem {
  private static final boolean WINDOWS = File.separatorChar == '\\';
  private static final boolean MAC = System.getProperty("os.name").startsWith("Mac");
  private static final List<String> SIGNALS =
      List.of(
          "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
          "PIPE", "ALRM", "TERM");

  @Override
  public void speedUpProcessStarts() {
    // The JDK's own choice stands.
  }

  @Override
  public ProcessControl processControl(String runToken, Path temporaryRoot) throws IOException {
    return new PortableProcesses();
  }

  @Override
  public List<String> detaching() {
    return ExternalCommand.find("sh")
        .map(sh -> List.of(sh.toString(), "-c", "trap '' INT; exec \"$@\"", "sh"))
        .orElse(List.of());
  }

  @Override
  public String program(String name) {
    return script(name, ".exe");
  }

  @Override
  public String script(String name, String windowsSuffix) {
    return WINDOWS ? name + windowsSuffix : name;
  }

  @Override
  public List<String> commandFor(File script) {
    return script.canExecute() ? List.of(script.getPath()) : List.of("sh", script.getPath());
  }

  @Override
  public boolean findsProgramsItself() {
    return WINDOWS;
  }

  @Override
  public int longestArgument() {
    return WINDOWS ? 16_000 : 30_000;
  }

  /** A process that exits with 128 + n cannot be told from one that signal n ended. */
  @Override
  public @Nullable String signal(int exitCode) {
    int number = exitCode - 128;
    if (number < 1 || number > 31) {
      return null;
    }
    return number <= SIGNALS.size() ? "SIG" + SIGNALS.get(number - 1) : "signal " + number;
  }

  @Override
  public String preloadVariable() {
    return MAC ? "DYLD_INSERT_LIBRARIES" : "LD_PRELOAD";
  }

  @Override
  public boolean canPreload(String library) {
    return !library.contains(":") && (MAC || !library.contains(" "));
  }

  @Override
  public Optional<ProcessLimit> processLimit() {
    return Optional.empty();
  }

  @Override
  public long memoryLimit() {
    return Long.MAX_VALUE;
  }

  @Override
  public String hostName() throws IOException {
    return InetAddress.getLocalHost().getHostName();
  }

  @Override
  public boolean isTerminal(int descriptor) {
    return System.console() != null;
  }

  @Override
  public List<Path> redirectedOutput() {
    return List.of();
  }
}
