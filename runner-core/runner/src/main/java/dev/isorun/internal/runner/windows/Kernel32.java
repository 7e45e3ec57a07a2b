package dev.isorun.internal.runner.windows;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.WString;
import org.jspecify.annotations.Nullable;

/** The functions of kernel32.dll that isorun calls. A handle is 64 bits wide. */
interface Kernel32 extends Library {
  Kernel32 SYSTEM = Native.load("kernel32", Kernel32.class);

  long INVALID_HANDLE = -1;

  long CreateJobObjectW(@Nullable Pointer attributes, @Nullable WString name);

  boolean SetInformationJobObject(long job, int kind, int[] information, int bytes);

  boolean QueryInformationJobObject(
      long job, int kind, long[] information, int bytes, @Nullable Pointer returned);

  boolean AssignProcessToJobObject(long job, long process);

  long OpenProcess(int access, boolean inherit, int pid);

  boolean CloseHandle(long handle);

  WString GetCommandLineW();

  long GetStdHandle(int which);

  boolean GetConsoleMode(long console, int[] mode);

  boolean SetConsoleMode(long console, int mode);

  int GetConsoleOutputCP();

  boolean SetConsoleOutputCP(int codePage);

  long CreateFileW(
      WString path,
      int access,
      int sharing,
      @Nullable Pointer attributes,
      int disposition,
      int flags,
      long template);

  boolean GetFileInformationByHandleEx(long file, int kind, long[] information, int bytes);

  int GetFinalPathNameByHandleW(long file, char[] path, int length, int flags);

  boolean DeviceIoControl(
      long file,
      int code,
      long @Nullable [] input,
      int inputBytes,
      @Nullable Pointer output,
      int outputBytes,
      int[] returned,
      @Nullable Pointer overlapped);
}
