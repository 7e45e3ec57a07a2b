package dev.isorun.internal.fork.clone.setup;

import dev.isorun.internal.fork.clone.template.CannotClone;
import dev.isorun.internal.fork.clone.template.ReplaceableClone;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.process.ForkFiles;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The fork that runs a group's set-up, under its own clock and with its own logs. When its process
 * freezes, the fork goes on in the first clone.
 */
final class SetUpLeader extends ReplaceableClone {
  /** What the leader needs from, and tells, the one who started it. */
  interface Owner {
    /** Takes the frozen process as a template. The leader counts as its first clone. */
    FrozenSetUp accept(Process frozen) throws CannotClone;

    ProcessControl.Family launch(FrozenSetUp setUp) throws CannotClone;

    /** {@code reason} is null if the set-up failed or was skipped, which its test reports. */
    void notShared(@Nullable String reason);

    void ended(@Nullable FrozenSetUp setUp);
  }

  private final Template template;
  private final Owner owner;
  private @Nullable FrozenSetUp setUp;
  private boolean decided;

  SetUpLeader(
      ProcessControl.Family clone,
      ForkFiles files,
      Replacement replacement,
      Template template,
      Owner owner) {
    super(clone, files, replacement);
    this.template = template;
    this.owner = owner;
  }

  @Override
  public boolean handOver(boolean ended, boolean began) throws IOException {
    if (!decided) {
      try {
        if (template.awaitGreeting(0) != null && !ended) {
          if (members().size() > 1) {
            throw new CannotClone("it has left a process running");
          }
          setUp = owner.accept(process());
          decided = true;
          continueInClone(setUp);
          return true;
        }
      } catch (CannotClone e) {
        decline(e.reason());
      }
    }
    boolean replaced = super.handOver(ended, began);
    if (replaced && !decided) {
      decline(null);
    }
    return replaced;
  }

  private void continueInClone(FrozenSetUp frozen) throws IOException {
    try {
      switchTo(owner.launch(frozen));
    } catch (CannotClone e) {
      template.close();
      owner.notShared(e.reason());
      replace(e.reason());
    }
  }

  private void decline(@Nullable String reason) {
    decided = true;
    template.thaw();
    owner.notShared(reason);
  }

  @Override
  public void release() {
    if (!decided) {
      decline(null);
    }
    owner.ended(setUp);
  }
}
