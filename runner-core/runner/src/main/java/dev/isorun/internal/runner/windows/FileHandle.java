package dev.isorun.internal.runner.windows;

import static dev.isorun.internal.runner.windows.Kernel32.SYSTEM;

import com.sun.jna.Native;
import com.sun.jna.WString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;

/** A file that is open without keeping anyone from writing or deleting it. */
record FileHandle(long value) implements AutoCloseable {
  private static final int READ_ATTRIBUTES = 0x80;
  private static final int GENERIC_WRITE = 0x40000000;
  private static final int SHARE_ALL = 7;
  private static final int OPEN_EXISTING = 3;
  private static final int DIRECTORIES_TOO = 0x02000000;
  private static final int BASIC_INFORMATION = 0;
  private static final int SET_SPARSE = 0x900C4;
  private static final int SET_ZERO_DATA = 0x980C8;

  /** Windows counts tenths of a microsecond from the year 1601. */
  private static final long TICKS_TO_1970 = 116_444_736_000_000_000L;

  static FileTime changeTime(Path file) throws IOException {
    // Creation, last access, last write, change, and the attributes.
    long[] fields = new long[5];
    try (FileHandle handle = open(file, READ_ATTRIBUTES)) {
      boolean known =
          SYSTEM.GetFileInformationByHandleEx(
              handle.value, BASIC_INFORMATION, fields, fields.length * Long.BYTES);
      // FAT keeps none.
      return known && fields[3] != 0
          ? FileTime.from((fields[3] - TICKS_TO_1970) * 100, TimeUnit.NANOSECONDS)
          : Files.getLastModifiedTime(file);
    }
  }

  /** Frees the disk space of a part of a file, where the file system can. */
  static void punchHole(Path file, long from, long to) throws IOException {
    try (FileHandle handle = open(file, GENERIC_WRITE)) {
      if (SYSTEM.DeviceIoControl(handle.value, SET_SPARSE, null, 0, null, 0, new int[1], null)) {
        SYSTEM.DeviceIoControl(
            handle.value,
            SET_ZERO_DATA,
            new long[] {from, to},
            2 * Long.BYTES,
            null,
            0,
            new int[1],
            null);
      }
    }
  }

  private static FileHandle open(Path file, int access) throws IOException {
    // The prefix lifts the limit of 260 characters.
    String path = file.toAbsolutePath().normalize().toString();
    String unlimited =
        path.startsWith("\\\\") ? "\\\\?\\UNC" + path.substring(1) : "\\\\?\\" + path;
    long handle =
        SYSTEM.CreateFileW(
            new WString(unlimited), access, SHARE_ALL, null, OPEN_EXISTING, DIRECTORIES_TOO, 0);
    if (handle == Kernel32.INVALID_HANDLE) {
      throw new IOException("cannot open " + file + ": error " + Native.getLastError());
    }
    return new FileHandle(handle);
  }

  @Override
  public void close() {
    SYSTEM.CloseHandle(value);
  }
}
