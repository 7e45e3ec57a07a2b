package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.runner.faststart.ArchiveFolder;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cache;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The cache, and the archives in it. */
final class FastStartChecks {
  private FastStartChecks() {}

  static List<Check> all() {
    Path preferred = Cache.preferred().getAbsoluteFile().toPath();
    Cache cache = Cache.locate(Path.of(StateDirectory.DEFAULT_NAME));
    List<Check> checks = new ArrayList<>();
    checks.add(
        cache.directory().equals(preferred)
            ? Check.found("cache", preferred + " (writable)")
            : Check.of(
                Check.State.PROBLEM,
                "cache",
                preferred
                    + " cannot be written, or its disk is full\nEach project uses its own "
                    + cache.directory()
                    + " instead. ISORUN_CACHE_DIR names another place."));
    List<ArchiveFolder> folders = ArchiveFolder.allIn(cache);
    long archives = folders.stream().filter(folder -> folder.archive().isPresent()).count();
    long mebibytes = folders.stream().mapToLong(ArchiveFolder::bytes).sum() >> 20;
    checks.add(
        archives == 0
            ? Check.of(Check.State.MISSING, "archives", "none yet: runs make them as they go")
            : Check.found("archives", archives + ", in " + mebibytes + " MiB"));
    for (ArchiveFolder folder : folders) {
      folder
          .failure()
          .map(
              why ->
                  "one could not be made, so its forks start slower\n%s\nTo try again now, delete %s"
                      .formatted(why, folder.path()))
          .ifPresent(text -> checks.add(Check.of(Check.State.PROBLEM, "archive", text)));
    }
    return checks;
  }
}
