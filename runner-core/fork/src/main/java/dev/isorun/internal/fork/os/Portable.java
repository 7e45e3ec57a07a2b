package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.Shell;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Any Unix, as far as the JDK and the usual programs show it. */
class Portable implements OperatingSystem {
  private static final int FILE_TYPE = 0xF000;
  private static final int CHARACTER_DEVICE = 0x2000;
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
    Optional<Path> perl = ExternalCommand.find("perl");
    Optional<Path> ps = ExternalCommand.find("ps");
    PortableProcesses descendants =
        new PortableProcesses(new OutputPipes(temporaryRoot.toAbsolutePath(), files -> false));
    return perl.isPresent() && ps.isPresent()
        ? new ProcessGroups(descendants, perl.get(), ps.get(), runToken, temporaryRoot)
        : descendants;
  }

  @Override
  public String[] ownArguments(String[] given) {
    return given;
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
    return name;
  }

  @Override
  public List<String> commandFor(File script) {
    return script.canExecute() ? List.of(script.getPath()) : List.of("sh", script.getPath());
  }

  /** A shell that ends at once, since HotSpot delays its exit by 300 ms while it has a child. */
  @Override
  public List<String> backgrounding() {
    return List.of("sh", "-c", "\"$@\" &", "isorun");
  }

  @Override
  public Shell shell() {
    return Shell.POSIX;
  }

  @Override
  public Comparator<String> variableNames() {
    return Comparator.naturalOrder();
  }

  @Override
  public List<String> essentialVariables() {
    return List.of();
  }

  @Override
  public List<String> afterWrapper(Function<String, @Nullable String> variables) {
    return List.of();
  }

  @Override
  public int longestArgument() {
    return 30_000;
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
    return "LD_PRELOAD";
  }

  @Override
  public boolean canPreload(String library) {
    return !library.contains(":") && !library.contains(" ");
  }

  @Override
  public Optional<ProcessLimit> processLimit() {
    return Optional.empty();
  }

  @Override
  public long memoryLimit() {
    return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
        .getTotalMemorySize();
  }

  @Override
  public String hostName() throws IOException {
    return ExternalCommand.ask("hostname").output().strip();
  }

  /** Any device but the null one, since {@link System#console} does not tell the streams apart. */
  @Override
  public boolean isTerminal(int descriptor) {
    try {
      Path stream = Path.of("/dev/fd/" + descriptor);
      return ((Integer) Files.getAttribute(stream, "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE
          && !Files.getAttribute(stream, "unix:rdev")
              .equals(Files.getAttribute(Path.of("/dev/null"), "unix:rdev"));
    } catch (IOException closed) {
      return false;
    }
  }

  @Override
  public OutputStream standardStream(int descriptor) {
    return new FileOutputStream(descriptor == 1 ? FileDescriptor.out : FileDescriptor.err);
  }

  @Override
  public FileTime changeTime(Path file) throws IOException {
    return (FileTime) Files.getAttribute(file, "unix:ctime");
  }

  @Override
  public boolean showsDescriptors() {
    return false;
  }

  @Override
  public List<Path> redirectedOutput() {
    return List.of();
  }
}
