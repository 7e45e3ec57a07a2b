package dev.isorun.internal.fork;

import java.util.List;

/** How one leaf test, or one program, ended in one fork. */
public record TestOutcome(
    TestInfo test,
    Verdict verdict,
    long durationMs,
    List<String> warnings,
    Output stdout,
    Output stderr) {}
