package dev.isorun.internal.transport.fabric;

import dev.isorun.transport.NetTransport.Sender;
import java.util.Optional;

/**
 * How a libfabric sender's messages travelled.
 *
 * @param eager messages sent ahead of their receive
 * @param write messages written straight into their slot
 * @param pushback times that a queued eager message did not fit the next receive
 * @param refused calls of send that returned null
 */
public record PathCounters(long eager, long write, long pushback, long refused) {
  public static final int MAX_EAGER_BYTES = Packet.MAX_EAGER_BYTES;
  public static final int EAGER_QUEUE = 32;

  /** Empty for a plugin, whose paths cannot be seen. */
  public static Optional<PathCounters> of(Sender sender) {
    return sender instanceof FabricSender ours ? Optional.of(ours.counters()) : Optional.empty();
  }

  /**
   * Makes progress, and tells how many receives the sender has heard of and not yet filled. A test
   * waits for this before it expects a small message to be written.
   */
  public static int openReceives(Sender sender) {
    return sender instanceof FabricSender ours ? ours.openReceives() : 0;
  }
}
