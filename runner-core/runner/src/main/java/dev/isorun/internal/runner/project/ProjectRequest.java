package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.util.List;

/**
 * What a build tool is asked for.
 *
 * @param stateDirectory where it may keep what it learned; other runs use it at the same time
 * @param buildArgs passed to the tool as they are
 * @param build false to use what is compiled already
 */
public record ProjectRequest(
    Path root, Path stateDirectory, Cache cache, List<String> buildArgs, boolean build, Log log) {}
