package dev.isorun.internal.transport.fabric;

import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.internal.transport.net.Registration;
import dev.isorun.transport.TransportException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongUnaryOperator;

/** One reliable endpoint, with its fabric, domain, address vector and completion queue. */
final class Endpoint {
  static final int MAX_NAME_BYTES = 112;
  private static final long ANY_SOURCE = -1;

  final Libfabric library;
  final String provider;
  final byte[] name;

  /** Whether a write's immediate data has room for its size, which tcp does not report. */
  final boolean wideImmediate;

  /** Whether a write names its target by address, or else by offset in the region. */
  final boolean virtualAddresses;

  private final long info;
  private final Deque<Long> opened = new ArrayDeque<>();
  private final long domain;
  private final long addresses;
  private final long completions;
  private final long endpoint;
  private final NativeFunction send;
  private final NativeFunction receive;
  private final NativeFunction write;
  private final NativeFunction read;
  private long nextKey = 1;

  /** Takes over {@code info}. */
  Endpoint(Libfabric library, long info) {
    this.library = library;
    this.info = info;
    provider = Libfabric.providerOf(info);
    Block domainAttributes = Fi.attributes(info, Fi.INFO_DOMAIN_ATTR, 56);
    wideImmediate = domainAttributes.getLong(Fi.DOMAIN_ATTR_CQ_DATA_SIZE) >= Long.BYTES;
    virtualAddresses = (domainAttributes.getInt(Fi.DOMAIN_ATTR_MR_MODE) & Fi.MR_VIRT_ADDR) != 0;
    try (Block av = Block.allocate(Fi.ROOMY).putInt(Fi.AV_ATTR_TYPE, Fi.AV_TABLE);
        Block cq = Block.allocate(Fi.ROOMY).putInt(Fi.CQ_ATTR_FORMAT, Fi.CQ_FORMAT_DATA)) {
      long attributes = Block.pointerAt(info, Fi.INFO_FABRIC_ATTR);
      long fabric =
          create("fi_fabric", out -> library.function("fi_fabric").call(attributes, out, 0));
      opened.push(fabric);
      domain = open("fi_domain", fabric, Fi.FABRIC_OPS, Fi.OP_DOMAIN, info);
      addresses = open("fi_av_open", domain, Fi.DOMAIN_OPS, Fi.OP_AV_OPEN, av.address());
      completions = open("fi_cq_open", domain, Fi.DOMAIN_OPS, Fi.OP_CQ_OPEN, cq.address());
      endpoint = open("fi_endpoint", domain, Fi.DOMAIN_OPS, Fi.OP_ENDPOINT, info);
      NativeFunction bind = Fi.method(endpoint, Fi.FID_OPS, Fi.OP_BIND);
      library.check("fi_ep_bind", bind.call(endpoint, addresses, 0));
      library.check("fi_ep_bind", bind.call(endpoint, completions, Fi.SEND | Fi.RECV));
      library.check(
          "fi_enable", Fi.method(endpoint, Fi.FID_OPS, Fi.OP_CONTROL).call(endpoint, Fi.ENABLE, 0));
      name = readName();
    } catch (TransportException e) {
      close();
      throw e;
    }
    send = Fi.method(endpoint, Fi.EP_MSG, Fi.OP_SEND);
    receive = Fi.method(endpoint, Fi.EP_MSG, Fi.OP_RECV);
    write = Fi.method(endpoint, Fi.EP_RMA, Fi.OP_WRITEDATA);
    read = Fi.method(completions, Fi.CQ_OPS, Fi.OP_READ);
  }

  private long open(String function, long parent, int table, int slot, long attributes) {
    NativeFunction open = Fi.method(parent, table, slot);
    opened.push(create(function, out -> open.call(parent, attributes, out, 0)));
    return opened.element();
  }

  /** Returns the object that a call writes to the address that it is given. */
  private long create(String function, LongUnaryOperator call) {
    return Block.output(out -> library.check(function, call.applyAsLong(out)));
  }

  private byte[] readName() {
    try (Block bytes = Block.allocate(MAX_NAME_BYTES);
        Block length = Block.allocate(Long.BYTES).putLong(0, MAX_NAME_BYTES)) {
      library.check(
          "fi_getname",
          Fi.method(endpoint, Fi.EP_CM, Fi.OP_GETNAME)
              .call(endpoint, bytes.address(), length.address()));
      return bytes.getBytes(0, (int) length.getLong(0));
    }
  }

  /** The {@code fi_addr_t} of another endpoint's name. */
  long resolve(byte[] peer) {
    try (Block bytes = Block.allocate(Fi.ROOMY).putBytes(0, peer);
        Block out = Block.allocate(Long.BYTES)) {
      if ((int)
              Fi.method(addresses, Fi.AV_OPS, Fi.OP_INSERT)
                  .call(addresses, bytes.address(), 1, out.address(), 0, 0)
          != 1) {
        throw new TransportException(
            SYSTEM_ERROR,
            "fi_av_insert failed: " + provider + " does not accept the peer's address");
      }
      return out.getLong(0);
    }
  }

  Registration register(long address, long size, long access) {
    NativeFunction register = Fi.method(domain, Fi.DOMAIN_MR, Fi.OP_REG);
    // An empty buffer still owns a page, and not every provider registers nothing.
    long bytes = Math.max(1, size);
    long region =
        create(
            "fi_mr_reg",
            out -> register.call(domain, address, bytes, access, 0, nextKey++, 0, out, 0));
    return new Registration(
        region, Block.pointerAt(region, Fi.MR_MEM_DESC), Block.pointerAt(region, Fi.MR_KEY));
  }

  void unregister(Registration registration) {
    library.check("fi_close", closeObject(registration.handle()));
  }

  /** Returns 0, or a negative error such as {@code -FI_EAGAIN}. */
  int start(Transfer t, long peer) {
    return (int)
        (t instanceof Write w
            ? write.call(
                endpoint,
                w.address,
                w.size,
                w.descriptor,
                w.immediate,
                peer,
                w.target,
                w.key,
                w.context)
            : send.call(endpoint, t.address, t.size, t.descriptor, peer, t.context));
  }

  int post(Packet packet) {
    return (int)
        receive.call(
            endpoint, packet.address, Packet.BYTES, packet.descriptor, ANY_SOURCE, packet.context);
  }

  /** Drives the provider. Returns the number of entries, or a negative error. */
  int readCompletions(Block entries, int count) {
    return (int) read.call(completions, entries.address(), count);
  }

  boolean readError(Block entry) {
    return (int)
            Fi.method(completions, Fi.CQ_OPS, Fi.OP_READERR).call(completions, entry.address(), 0)
        > 0;
  }

  /** Ends all traffic. Regions can still be unregistered, and must be before {@link #close}. */
  void stop() {
    closeObject(opened.pop());
  }

  void close() {
    while (!opened.isEmpty()) {
      closeObject(opened.pop());
    }
    library.free(info);
  }

  private static long closeObject(long object) {
    return Fi.method(object, Fi.FID_OPS, Fi.OP_CLOSE).call(object);
  }
}
