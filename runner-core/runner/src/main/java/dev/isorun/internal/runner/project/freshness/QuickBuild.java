package dev.isorun.internal.runner.project.freshness;

import dev.isorun.internal.runner.project.compile.WarmCompiler;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.FileStamps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the {@link BuildCache} while a project is watched. If only the text of sources has
 * changed since the last build, it has the {@link WarmCompiler} try first. It stores nothing, so
 * any other command builds again.
 */
public final class QuickBuild implements AutoCloseable {
  /** The last build's answer, and the files as that build or the compiler has left them. */
  private record Built(
      BuildFacts facts,
      String surroundings,
      String outputs,
      Map<Path, Long> sources,
      WarmCompiler compiler) {}

  private @Nullable Built built;
  private boolean owesBuild;
  private final StaleOutputs stale = new StaleOutputs();
  private BuildFacts lastFacts = BuildFacts.NONE;
  private Map<Path, Long> classes = Map.of();

  /** As {@link BuildCache#recallOrAsk}. */
  public BuildFacts recallOrAsk(BuildTool tool, ProjectRequest request) {
    classes = Map.of();
    BuildFacts facts = bringUpToDate(tool, request);
    if (!request.needsPause(facts)) {
      lastFacts = facts;
      classes = classesNow();
    }
    return facts;
  }

  private BuildFacts bringUpToDate(BuildTool tool, ProjectRequest request) {
    if (built != null && request.build()) {
      try {
        return update(built, tool, request);
      } catch (WarmCompiler.NeedsBuild e) {
        request.log().debug(tool.name() + " builds, because " + e.getMessage());
      }
    }
    close();
    if (lastFacts.has("compiledTo") && request.build()) {
      stale.remove(lastFacts, stamps(lastFacts, tool, request).sources());
    }
    BuildFacts facts = new BuildCache(tool, request).recallOrAsk();
    if (facts.has("compiledTo") && request.build() && !request.needsPause(facts)) {
      remember(facts, tool, request);
    }
    return facts;
  }

  /** The answer of the last build that succeeded. */
  public BuildFacts facts() {
    return lastFacts;
  }

  /**
   * The class files that another program has written or removed since this round's build. Call
   * once, at the round's end.
   */
  public Set<Path> disturbedClasses() {
    Map<Path, Long> before = classes;
    classes = Map.of();
    return before.isEmpty() ? Set.of() : FileStamps.differing(before, classesNow());
  }

  private Map<Path, Long> classesNow() {
    Map<Path, Long> all = new HashMap<>();
    lastFacts.paths("output").forEach(output -> all.putAll(FileStamps.each(output, path -> false)));
    all.keySet().removeIf(file -> !file.toString().endsWith(".class"));
    return all;
  }

  private static BuildStamps stamps(BuildFacts facts, BuildTool tool, ProjectRequest request) {
    return new BuildStamps(facts, tool, request.stateDirectory(), Long.MAX_VALUE);
  }

  private static String outputsOf(BuildStamps stamps) {
    return stamps.outputs() + stamps.copies();
  }

  private void remember(BuildFacts facts, BuildTool tool, ProjectRequest request) {
    BuildStamps now = stamps(facts, tool, request);
    Map<Path, Long> sources = now.sources();
    stale.built(sources);
    try {
      Built read =
          new Built(
              facts,
              now.surroundings() + tool.arguments(),
              outputsOf(now),
              sources,
              new WarmCompiler(facts, sources.keySet()));
      // Nothing may have changed from the start of the build until all this was read.
      BuildStamps after = stamps(facts, tool, request);
      if (facts.text("settingsStamp").equals(after.settings())
          && facts.text("contentsStamp").equals(after.contents())) {
        built = read;
      }
    } catch (IOException e) {
      // A source has just been removed, for which the build runs again.
    }
  }

  private BuildFacts update(Built last, BuildTool tool, ProjectRequest request)
      throws WarmCompiler.NeedsBuild {
    BuildFacts facts = last.facts();
    BuildStamps now = stamps(facts, tool, request);
    Map<Path, Long> sources = now.sources();
    if (!last.surroundings().equals(now.surroundings() + tool.arguments())
        || !last.sources().keySet().equals(sources.keySet())) {
      throw new WarmCompiler.NeedsBuild("more than the text of sources has changed");
    }
    if (!last.outputs().equals(outputsOf(now))) {
      throw new WarmCompiler.NeedsBuild("another program has changed what it has made");
    }
    if (last.compiler().compile(FileStamps.differing(last.sources(), sources))) {
      owesBuild |= facts.has("laterCheck");
    }
    built =
        new Built(
            facts,
            last.surroundings(),
            outputsOf(stamps(facts, tool, request)),
            sources,
            last.compiler());
    return facts;
  }

  /** Whether the build's checks, such as of style, have not seen an edit yet. */
  public boolean owesBuild() {
    return owesBuild;
  }

  /** Leaves the next round to the build. */
  @Override
  public void close() {
    if (built != null) {
      built.compiler().close();
    }
    built = null;
    owesBuild = false;
  }
}
