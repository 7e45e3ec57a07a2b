package dev.isorun.internal.runner.project;

import java.nio.file.Path;
import java.util.List;

/** The modules to test, in the order their build would test them. */
public record Project(Path root, List<TestModule> modules) {}
