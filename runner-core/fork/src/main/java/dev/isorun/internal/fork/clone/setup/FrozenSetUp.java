package dev.isorun.internal.fork.clone.setup;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.plan.CannotClone;
import dev.isorun.internal.fork.clone.template.CloneLauncher;
import dev.isorun.internal.fork.clone.template.CloneStart;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.touch.Touches;
import java.io.IOException;
import java.nio.file.Path;

/** A template that was frozen after a set-up, with the files that belong to it. */
final class FrozenSetUp implements SetUpTurns.Frozen {
  final Template template;
  private final SetUpFiles files;
  private final boolean keepsTemporary;

  /**
   * @param namesTemporary whether the set-up's code or settings name the temporary directory
   */
  FrozenSetUp(Template template, Touches touched, boolean namesTemporary) throws CannotClone {
    this.template = template;
    this.files = new SetUpFiles(template.directory(), temporaryOf(template), touched);
    this.keepsTemporary =
        namesTemporary || files.usesTemporary() || template.greeting().find("heldPath") != null;
  }

  /** The set-up's temporary directory, which has to outlast the fork that ran it. */
  static Path temporaryOf(Template template) {
    return template.directory().resolve("tmp");
  }

  @Override
  public boolean isUsable() {
    return template.isUsable();
  }

  @Override
  public boolean isExclusive() {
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

  ProcessTree launch(CloneStart start) throws CannotClone {
    Path temporary = keepsTemporary ? temporaryOf(template) : start.files().temporary();
    try {
      files.restore();
      return CloneLauncher.launch(
          template, start.request(), start.host(), start.files(), temporary);
    } catch (IOException e) {
      throw new CannotClone("the set-up's files cannot be put back (" + e.getMessage() + ")");
    }
  }

  @Override
  public void discard() {
    template.retire();
    FileTrees.delete(template.directory());
  }
}
