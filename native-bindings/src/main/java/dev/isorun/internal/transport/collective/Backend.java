package dev.isorun.internal.transport.collective;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One library's half of a communicator. It sees only checked calls with a count above zero. */
interface Backend extends AutoCloseable {
  String name();

  /** The library's name, version and file. */
  String describe();

  /** Why it cannot run this call, or null if it can. */
  @Nullable String obstacle(Call call);

  void run(Call call);

  /** Runs calls so that none of their sends and receives waits for another. */
  void runTogether(List<Call> calls);

  /** Like {@link #close}, but waits for no other rank. */
  void abort();

  @Override
  void close();
}
