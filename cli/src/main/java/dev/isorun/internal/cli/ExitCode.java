package dev.isorun.internal.cli;

/** The exit codes, which users' scripts rely on. */
final class ExitCode {
  static final int OK = 0;
  static final int TESTS_FAILED = 1;
  static final int BAD_USAGE = 2;
  static final int SETUP_FAILED = 3;
  static final int NO_TESTS = 4;
  static final int INTERRUPTED = 130;

  private ExitCode() {}
}
