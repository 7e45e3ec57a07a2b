package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.protocol.Message;

/**
 * Attaches Byte Buddy's agent if the clones have been seen to, as those with MockK do. Each would
 * start a second JVM for that.
 */
final class ByteBuddyAgentSupport implements LibrarySupport {
  private static final String AGENT = "net.bytebuddy.agent.ByteBuddyAgent";

  @Override
  public boolean warm(Message job) throws ReflectiveOperationException {
    if (!job.all("load").contains("net.bytebuddy.agent.Installer")) {
      return false;
    }
    Class.forName(AGENT).getMethod("install").invoke(null);
    return true;
  }
}
