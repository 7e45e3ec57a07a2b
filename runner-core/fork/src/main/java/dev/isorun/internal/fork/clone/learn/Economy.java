package dev.isorun.internal.fork.clone.learn;

import dev.isorun.internal.fork.clone.plan.TemplateKey;

/**
 * When learning pays, for one kind of fork. Savings are milliseconds of CPU time in each fork that
 * uses the class or method.
 *
 * @param methodCost what a template spends once on each
 * @param leastForks fewer would not repay even the samples
 * @param leastSamples how many show what the forks have in common
 * @param forksPerSample how often one is taken after the first few, in a run that began with none
 * @param compiledCodeMs after how much CPU time a fork drops what was compiled ahead, so that a
 *     long test reaches the optimizing compiler
 * @param awaited whether forks wait for a learned template, which takes about as long as one of
 *     them would without it
 */
record Economy(
    double classSaving,
    double methodSaving,
    double methodCost,
    int leastForks,
    int leastSamples,
    int forksPerSample,
    long compiledCodeMs,
    boolean awaited) {
  static final Economy TESTS = new Economy(0.15, 0.002, 0.15, 12, 4, 16, 700, false);

  /** Of the tests of a shared set-up, only the savings and the compiled code's life count. */
  static final Economy AFTER_SET_UP = new Economy(0.15, 0, 0, 0, 0, 0, 3000, false);

  /** An application's start runs long enough to compile its busy methods itself. */
  static final Economy APPLICATIONS = new Economy(0.4, 0.5, 0.5, 3, 2, 2, 8000, true);

  static Economy of(TemplateKey.Audience audience) {
    return audience == TemplateKey.Audience.TESTS ? TESTS : APPLICATIONS;
  }
}
