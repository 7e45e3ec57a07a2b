package dev.isorun.internal.fork.process;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a fork's process ended.
 *
 * @param code null when the parent ended it
 * @param quietMs from its last start or finish to its end or timeout
 * @param stateEvents the last event of each type that is about the worker itself rather than a test
 * @param leftovers the processes that it left running, which have been ended
 * @param survivors the processes that could not be ended
 */
public record Exit(
    Cause cause,
    @Nullable Integer code,
    long pid,
    long durationMs,
    long quietMs,
    Map<String, Message> stateEvents,
    List<String> leftovers,
    List<String> survivors) {

  /** Who ended it, and why. */
  public enum Cause {
    ITSELF,
    TIMEOUT,
    CANCELLED,
    /** It began to exit and hung, as in a shutdown hook. */
    STUCK_EXITING
  }

  /** Whether the process was a clone of a template, rather than a fresh JVM. */
  public boolean wasClone() {
    return "true".equals(said(Protocol.HELLO, "clone"));
  }

  /** Whether a worker died, timed out or lost its launcher: before, in or after its tests. */
  public boolean wasFatal() {
    return cause != Cause.CANCELLED
        && (!said(Protocol.DONE) || said(Protocol.BROKEN) || (code != null && code != 0));
  }

  public boolean said(String eventType) {
    return stateEvents.containsKey(eventType);
  }

  /** A value from the last event of this type. */
  public @Nullable String said(String eventType, String name) {
    Message event = stateEvents.get(eventType);
    return event == null ? null : event.find(name);
  }
}
