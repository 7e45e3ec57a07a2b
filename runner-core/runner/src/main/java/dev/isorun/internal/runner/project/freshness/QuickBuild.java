package dev.isorun.internal.runner.project.freshness;

import dev.isorun.internal.runner.project.compile.WarmCompiler;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.FileStamps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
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

  /** As {@link BuildCache#recallOrAsk}. */
  public BuildFacts recallOrAsk(BuildTool tool, ProjectRequest request) {
    if (built != null && request.build()) {
      try {
        return update(built, tool, request);
      } catch (WarmCompiler.NeedsBuild e) {
        request.log().debug(tool.name() + " builds, because " + e.getMessage());
      }
    }
    close();
    BuildFacts facts = new BuildCache(tool, request).recallOrAsk();
    if (facts.has("compiledTo") && request.build() && !request.needsPause(facts)) {
      remember(facts, tool, request);
    }
    return facts;
  }

  private static BuildStamps stamps(BuildFacts facts, BuildTool tool, ProjectRequest request) {
    return new BuildStamps(facts, tool, request.stateDirectory(), Long.MAX_VALUE);
  }

  private void remember(BuildFacts facts, BuildTool tool, ProjectRequest request) {
    BuildStamps now = stamps(facts, tool, request);
    Map<Path, Long> sources = now.sources();
    try {
      Built read =
          new Built(
              facts,
              now.surroundings(),
              now.outputs(),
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
    if (!last.surroundings().equals(now.surroundings())
        || !last.sources().keySet().equals(sources.keySet())) {
      throw new WarmCompiler.NeedsBuild("more than the text of sources has changed");
    }
    if (!last.outputs().equals(now.outputs())) {
      throw new WarmCompiler.NeedsBuild("another program has written to its classes");
    }
    if (last.compiler().compile(FileStamps.differing(last.sources(), sources))) {
      owesBuild |= facts.has("otherStep");
    }
    owesBuild |= !new BuildOutputs(facts, request.stateDirectory()).areIntact();
    built =
        new Built(
            facts,
            last.surroundings(),
            stamps(facts, tool, request).outputs(),
            sources,
            last.compiler());
    return facts;
  }

  /** Whether the build may have more to do or to say than the compiler, as with a style check. */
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
