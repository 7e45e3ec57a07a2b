package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Keeps the warnings for a test to look at. */
public final class RecordingLog implements Log {
  public final List<String> warnings = new ArrayList<>();

  public ProjectRequest request(Path root, boolean build, String... buildArgs) {
    Path state = root.resolve(".isorun");
    return new ProjectRequest(
        root,
        state,
        new Cache(state.resolve("cache")),
        List.of(buildArgs),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        build,
        true,
        false,
        null,
        this);
  }

  @Override
  public void warn(String message) {
    warnings.add(message);
  }

  @Override
  public void info(String message) {}

  @Override
  public void debug(String message) {}
}
