package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.ExternalCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Linux, where {@code /proc} is mounted. */
final class Linux extends Portable {
  @Override
  public void speedUpProcessStarts() {
    // Saves the start of a helper program for each process. JDK 25 deprecates it with a warning.
    if (Runtime.version().feature() < 25) {
      System.getProperties().putIfAbsent("jdk.lang.Process.launchMechanism", "VFORK");
    }
  }

  @Override
  public ProcessControl processControl(String runToken, Path temporaryRoot) throws IOException {
    Optional<Path> setsid = ExternalCommand.find("setsid");
    return setsid.isPresent()
        ? new LinuxProcesses(setsid.get(), runToken, temporaryRoot)
        : super.processControl(runToken, temporaryRoot);
  }

  @Override
  public List<String> detaching() {
    return ExternalCommand.find("setsid")
        .map(setsid -> List.of(setsid.toString()))
        .orElseGet(super::detaching);
  }

  @Override
  public Optional<ProcessLimit> processLimit() {
    return LinuxLimits.ofProcesses(Path.of("/"));
  }

  @Override
  public long memoryLimit() {
    return LinuxLimits.ofMemory();
  }

  @Override
  public String hostName() throws IOException {
    Path name = Path.of("/proc/sys/kernel/hostname");
    return Files.exists(name) ? Files.readAllLines(name).get(0) : super.hostName();
  }

  @Override
  public boolean isTerminal(int descriptor) {
    try {
      String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
    } catch (IOException closed) {
      return false;
    }
  }

  @Override
  public boolean showsDescriptors() {
    return true;
  }

  @Override
  public List<Path> redirectedOutput() {
    return Stream.of("1", "2")
        .map(descriptor -> Path.of("/proc/self/fd", descriptor))
        .filter(Files::isRegularFile)
        .toList();
  }
}
