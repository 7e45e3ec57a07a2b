package dev.isorun.internal.fork.clone.setup;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.template.CannotClone;
import dev.isorun.internal.fork.clone.template.CloneLauncher;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.WorkerRequest;
import java.io.IOException;
import java.nio.file.Path;

/** A template that was frozen after a set-up, with the files that belong to it. */
final class FrozenSetUp {
  final Template template;
  private final SetUpFiles files;
  private final boolean keepsTemporary;

  /** Guarded by the {@link SetUpGroup} that holds this. */
  int running;

  /**
   * @param namesTemporary whether the set-up's code or settings name the temporary directory
   */
  FrozenSetUp(Template template, Jvm jvm, boolean namesTemporary) throws CannotClone {
    this.template = template;
    this.files =
        new SetUpFiles(template.directory(), temporaryOf(template), jvm.environment().directory());
    this.keepsTemporary =
        namesTemporary || files.usesTemporary() || template.greeting().find("heldPath") != null;
  }

  /** The set-up's temporary directory, which has to outlast the fork that ran it. */
  static Path temporaryOf(Template template) {
    return template.directory().resolve("tmp");
  }

  /** Whether its clones use the same files, and so have to take turns. */
  boolean isExclusive() {
    return keepsTemporary || files.firstInContention().isPresent();
  }

  /** One of the files that they have in common. */
  String commonFile() {
    return files
        .firstInContention()
        .map(Path::toString)
        .orElse(
            requireNonNullElse(template.greeting().find("heldPath"), "its temporary directory"));
  }

  ProcessControl.Family launch(WorkerRequest request, ForkHost host, ForkFiles fork)
      throws CannotClone {
    try {
      files.restore();
      return CloneLauncher.launch(
          template, request, host, fork, keepsTemporary ? temporaryOf(template) : fork.temporary());
    } catch (IOException e) {
      throw new CannotClone("the set-up's files cannot be put back (" + e.getMessage() + ")");
    }
  }

  /** Call when no clone of it runs. */
  void discard() {
    template.retire();
    FileTrees.delete(template.directory());
  }
}
