package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Windows, as far as the JDK shows it. The runner extends it with calls to the system. */
public class Windows extends Portable {
  /** The status codes with which Windows ends a process, by the names that HotSpot gives them. */
  private static final Map<Integer, String> FAULTS =
      Map.of(
          0xC0000005, "EXCEPTION_ACCESS_VIOLATION",
          0xC000001D, "EXCEPTION_ILLEGAL_INSTRUCTION",
          0xC0000094, "EXCEPTION_INT_DIVIDE_BY_ZERO",
          0xC00000FD, "EXCEPTION_STACK_OVERFLOW",
          0x80000003, "EXCEPTION_BREAKPOINT",
          0xC0000135, "STATUS_DLL_NOT_FOUND",
          0xC0000139, "STATUS_ENTRYPOINT_NOT_FOUND",
          0xC000013A, "STATUS_CONTROL_C_EXIT",
          0xC0000374, "STATUS_HEAP_CORRUPTION",
          0xC0000409, "STATUS_STACK_BUFFER_OVERRUN");

  private @Nullable Shell shell;

  @Override
  public ProcessControl processControl(String runToken, Path temporaryRoot) {
    return new PortableProcesses(new UnnamedPipes());
  }

  /** Java gives each child a hidden console of its own, which Ctrl-C does not reach. */
  @Override
  public List<String> detaching() {
    return List.of();
  }

  @Override
  public List<String> backgrounding() {
    return List.of();
  }

  @Override
  public String script(String name, String windowsSuffix) {
    return name + windowsSuffix;
  }

  @Override
  public synchronized Shell shell() {
    if (shell == null) {
      shell =
          shellAmong(
              Stream.iterate(
                      ProcessHandle.current().parent(),
                      Optional::isPresent,
                      process -> process.flatMap(ProcessHandle::parent))
                  .limit(2)
                  .map(process -> process.flatMap(found -> found.info().command()).orElse(""))
                  .toList());
    }
    return shell;
  }

  /**
   * From the programs of the parent and grandparent: any shell starts isorun.cmd through cmd.exe.
   */
  static Shell shellAmong(List<String> ancestors) {
    for (String program : ancestors) {
      if (program.matches("(?i).*\\\\(powershell|pwsh)\\.exe")) {
        return Shell.POWERSHELL;
      }
      if (program.matches("(?i).*\\\\(ba|z)?sh\\.exe")) {
        return Shell.POSIX;
      }
    }
    return Shell.CMD;
  }

  @Override
  public Comparator<String> variableNames() {
    return String.CASE_INSENSITIVE_ORDER;
  }

  @Override
  public List<String> essentialVariables() {
    return List.of("SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "TEMP", "TMP");
  }

  /** A whole line holds 32,767 characters. */
  @Override
  public int longestArgument() {
    return 14_000;
  }

  @Override
  public @Nullable String signal(int exitCode) {
    return FAULTS.getOrDefault(
        exitCode, exitCode >>> 16 == 0xC000 ? "status 0x%08X".formatted(exitCode) : null);
  }

  @Override
  public boolean isTerminal(int descriptor) {
    return false;
  }

  @Override
  public FileTime changeTime(Path file) throws IOException {
    return Files.getLastModifiedTime(file);
  }
}
