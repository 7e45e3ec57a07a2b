package dev.isorun.internal.runner.report;

/** Follows a run. */
public interface Reporter {
  void on(RunEvent event);
}
