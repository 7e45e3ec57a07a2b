package dev.isorun.internal.transport.fabric;

import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.transport.NetTransport.Connector;
import dev.isorun.transport.NetTransport.Listener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The transport on one libfabric endpoint. */
public final class FabricTransport extends BaseTransport {
  private static final Duration LINGER = Duration.ofSeconds(1);

  /** Those with a live endpoint. They may be each other's peers. */
  private static final List<FabricTransport> RUNNING = new CopyOnWriteArrayList<>();

  private final ConnectionManager manager;
  private boolean stopped;

  private FabricTransport(Endpoint endpoint) {
    manager = new ConnectionManager(this, new Wire(endpoint));
  }

  /**
   * @param provider null for the best that {@code FI_PROVIDER} allows
   */
  public static FabricTransport open(@Nullable String provider) {
    Libfabric library = new Libfabric();
    long info = library.choose(provider);
    // shm installs its handlers with its first endpoint.
    FabricTransport transport =
        new FabricTransport(SignalGuard.around(() -> new Endpoint(library, info)));
    RUNNING.add(transport);
    return transport;
  }

  public String provider() {
    return manager.wire.endpoint.provider;
  }

  @Override
  public String name() {
    return "libfabric " + provider();
  }

  @Override
  public int maxRecvs() {
    return MAX_SLOTS;
  }

  @Override
  protected Listener openListener() {
    return manager.listen();
  }

  @Override
  protected Connector openConnector(byte[] handle) {
    return manager.connect(handle);
  }

  @Override
  protected void shutDown() {
    try {
      linger();
    } finally {
      RUNNING.remove(this);
      // Within a process, shm peers share one mapping, which is about to go.
      for (FabricTransport other : RUNNING) {
        synchronized (other) {
          other.manager.wire.forget(manager.wire.endpoint.name);
        }
      }
      synchronized (this) {
        stopped = true;
        manager.close();
      }
    }
  }

  /**
   * Waits for the peers' goodbyes: a send is complete once its buffer is free, and closing the
   * endpoint at that point could lose it. A peer in this process may have no thread to answer with.
   */
  private void linger() {
    long deadline = System.nanoTime() + LINGER.toNanos();
    while (isSettling() && System.nanoTime() - deadline < 0) {
      RUNNING.forEach(FabricTransport::progress);
      LockSupport.parkNanos(100_000);
    }
    RUNNING.forEach(FabricTransport::progress);
  }

  private synchronized boolean isSettling() {
    return manager.isSettling();
  }

  private synchronized void progress() {
    if (!stopped) {
      manager.progress();
    }
  }
}
