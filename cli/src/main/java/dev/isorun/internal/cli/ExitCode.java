package dev.isorun.internal.cli;

import dev.isorun.internal.runner.results.RunVerdict;

/** The exit codes, which users' scripts rely on. */
final class ExitCode {
  static final int OK = 0;
  static final int TESTS_FAILED = 1;
  static final int BAD_USAGE = 2;
  static final int SETUP_FAILED = 3;
  static final int NO_TESTS = 4;
  static final int INTERRUPTED = 130;

  private ExitCode() {}

  static int of(RunVerdict verdict) {
    return switch (verdict.kind()) {
      case PASSED -> OK;
      case FAILED, INCOMPLETE -> TESTS_FAILED;
      case SETUP_FAILED -> SETUP_FAILED;
      case NO_TESTS -> NO_TESTS;
      case INTERRUPTED -> INTERRUPTED;
    };
  }
}
