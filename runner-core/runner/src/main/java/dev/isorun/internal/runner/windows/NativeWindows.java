package dev.isorun.internal.runner.windows;

import static dev.isorun.internal.runner.windows.Kernel32.SYSTEM;

import com.sun.jna.Function;
import com.sun.jna.WString;
import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.os.Windows;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Windows, with job objects, its console and its times of files. */
public final class NativeWindows extends Windows {
  private static final int ESCAPE_SEQUENCES = 0x4;
  private static final int UTF_8 = 65001;
  private static final int LONGEST_PATH = 32_767;

  public NativeWindows() {}

  @Override
  public ProcessControl processControl(String runToken, Path temporaryRoot) {
    return new JobObjects();
  }

  /** java.exe has replaced the characters that the system's code page lacks. */
  @Override
  public String[] ownArguments(String[] given) {
    WString line = SYSTEM.GetCommandLineW();
    if (NativeText.isReadByJava(line.toString())) {
      return given;
    }
    int[] count = new int[1];
    String[] typed =
        Function.getFunction("shell32", "CommandLineToArgvW")
            .invokePointer(new Object[] {line, count})
            .getWideStringArray(0, count[0]);
    int first = Arrays.asList(typed).indexOf("-jar") + 2;
    if (typed.length - first != given.length) {
      // java.exe has expanded a wildcard, so the words cannot be paired.
      return given;
    }
    return IntStream.range(0, given.length)
        .mapToObj(i -> NativeText.isReadByJava(typed[first + i]) ? given[i] : typed[first + i])
        .toArray(String[]::new);
  }

  /** Also has the console act on escape sequences. One that cannot gets plain text. */
  @Override
  public boolean isTerminal(int descriptor) {
    int[] mode = new int[1];
    long stream = handleOf(descriptor);
    return SYSTEM.GetConsoleMode(stream, mode)
        && SYSTEM.SetConsoleMode(stream, mode[0] | ESCAPE_SEQUENCES);
  }

  /** A console's code page outlasts the process, so it is changed for each write alone. */
  @Override
  public OutputStream standardStream(int descriptor) {
    OutputStream bytes = super.standardStream(descriptor);
    if (!SYSTEM.GetConsoleMode(handleOf(descriptor), new int[1])) {
      return bytes;
    }
    return new FilterOutputStream(bytes) {
      @Override
      public void write(byte[] text, int from, int length) throws IOException {
        synchronized (NativeWindows.this) {
          int usual = SYSTEM.GetConsoleOutputCP();
          SYSTEM.SetConsoleOutputCP(UTF_8);
          try {
            out.write(text, from, length);
          } finally {
            SYSTEM.SetConsoleOutputCP(usual);
          }
        }
      }
    };
  }

  @Override
  public FileTime changeTime(Path file) throws IOException {
    return FileHandle.changeTime(file);
  }

  @Override
  public List<Path> redirectedOutput() {
    List<Path> files = new ArrayList<>();
    char[] name = new char[LONGEST_PATH];
    for (int descriptor = 1; descriptor <= 2; descriptor++) {
      int length = SYSTEM.GetFinalPathNameByHandleW(handleOf(descriptor), name, name.length, 0);
      String path = new String(name, 0, length < name.length ? length : 0);
      // It begins with \\?\, and only a file on a drive goes on with a letter and a colon.
      if (path.startsWith(":", 5)) {
        files.add(Path.of(path.substring(4)));
      }
    }
    return files;
  }

  /** STD_OUTPUT_HANDLE is -11, and STD_ERROR_HANDLE is -12. */
  private static long handleOf(int descriptor) {
    return SYSTEM.GetStdHandle(-10 - descriptor);
  }
}
