package dev.isorun.transport;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.fabric.FabricTransport;
import dev.isorun.internal.transport.ffi.Environment;
import dev.isorun.internal.transport.ffi.Idle;
import dev.isorun.internal.transport.plugin.PluginTransport;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One-way connections that carry tagged messages, as NCCL's network layer does.
 *
 * <p>The k-th send with a tag lands in the k-th slot posted with that tag. Nothing blocks: null
 * means "not yet, call again", and data moves only while both sides call. Any thread may call.
 */
public interface NetTransport extends AutoCloseable {
  /** The plugin that {@code ISORUN_NET_PLUGIN} names, else libfabric on its best provider. */
  static NetTransport open() {
    String plugin = Environment.get("ISORUN_NET_PLUGIN");
    return plugin == null
        ? FabricTransport.open(null)
        : PluginTransport.open(plugin, 0, NativeDevice.ofThisRank());
  }

  /** libfabric on this provider, such as {@code tcp} or {@code shm}. */
  static NetTransport libfabric(String provider) {
    return FabricTransport.open(provider);
  }

  /** The first device of an NCCL net plugin, working with the GPU of this local rank, if any. */
  static NetTransport plugin(Path library) {
    return plugin(library, NativeDevice.ofThisRank());
  }

  /**
   * The first device of an NCCL net plugin.
   *
   * @param gpu the current device whenever the plugin starts, connects, registers or closes
   */
  static NetTransport plugin(Path library, Device gpu) {
    return PluginTransport.open(library.toAbsolutePath().toString(), 0, NativeDevice.of(gpu));
  }

  String name();

  /** The most slots that one receive may have, 1 to 8. */
  int maxRecvs();

  Listener listen();

  /** Starts to connect to the listener whose {@link Listener#handle} this is. */
  Connector connect(byte[] handle);

  /** Closes its listeners and connections too. */
  @Override
  void close();

  /** Where connections arrive. */
  interface Listener extends AutoCloseable {
    /** 128 bytes, to be passed to the sending side by other means. */
    byte[] handle();

    @Nullable Receiver accept();

    @Override
    void close();
  }

  /** A connection under way. */
  interface Connector {
    @Nullable Sender poll();
  }

  /** The sending end of a connection. */
  interface Sender extends AutoCloseable {
    Region register(Buffer buffer);

    /**
     * Returns null while the oldest unfinished receive has no room for this tag. Try other tags
     * meanwhile: it may be waiting for one of them.
     */
    @Nullable Request send(Slot message);

    @Override
    void close();
  }

  /** The receiving end of a connection. */
  interface Receiver extends AutoCloseable {
    Region register(Buffer buffer);

    /** Posts one receive, which is done when each slot holds a message. */
    @Nullable Request receive(Slot... slots);

    @Override
    void close();
  }

  /** A buffer that one connection may use. */
  interface Region extends AutoCloseable {
    /** Takes effect once no request uses it. */
    @Override
    void close();
  }

  /** Bytes of a region, and a tag: a message to send, or room for one. It may be used again. */
  record Slot(Region region, long offset, int size, int tag) {}

  /** A send or receive under way. Once it has been seen done, drop it: the object is reused. */
  interface Request {
    /**
     * Makes progress, and tells whether the request is done.
     *
     * @param sizes null, or where each slot's message size goes when it is
     */
    boolean test(int @Nullable [] sizes);

    /** Tests until done, and gives up the CPU while idle. After a timeout it is still pending. */
    default void await(int @Nullable [] sizes, Duration timeout) {
      long start = System.nanoTime();
      while (!test(sizes)) {
        Idle.pause(start, timeout, "the request to complete");
      }
    }
  }
}
