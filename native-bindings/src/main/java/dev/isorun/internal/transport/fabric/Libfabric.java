package dev.isorun.internal.transport.fabric;

import static dev.isorun.transport.TransportException.Status.NOT_FOUND;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.Environment;
import dev.isorun.internal.transport.ffi.Libc;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.internal.transport.ffi.SharedLibrary;
import dev.isorun.internal.transport.ffi.SignalGuard;
import dev.isorun.transport.TransportException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The library's exported functions, and the search for a provider that can carry the transport. */
public final class Libfabric {
  private static final List<String> BEST_FIRST = List.of("efa", "verbs", "tcp", "shm");

  /** The providers that would listen on an ordinary network interface. */
  private static final Set<String> ON_SOCKETS = Set.of("tcp", "net", "sockets", "udp");

  private final SharedLibrary library =
      SharedLibrary.load(
          "libfabric",
          List.of("libfabric.so.1"),
          List.of(),
          SharedLibrary.installOrPoint("it (apt-get install libfabric1)"));

  public String file() {
    return library.fileOf("fi_version");
  }

  public String version() {
    return (versionCode() >> 16) + "." + (versionCode() & 0xffff);
  }

  /** The providers that can carry the transport here, each with its devices. */
  public Map<String, Set<String>> providers() {
    Map<String, Set<String>> providers = new TreeMap<>();
    long first = query(null, false);
    for (long info = first; info != 0; info = Block.pointerAt(info, Fi.INFO_NEXT)) {
      long device =
          Block.pointerAt(Block.pointerAt(info, Fi.INFO_DOMAIN_ATTR), Fi.DOMAIN_ATTR_NAME);
      providers
          .computeIfAbsent(providerOf(info), name -> new TreeSet<>())
          .add(Block.string(device));
    }
    free(first);
    return providers;
  }

  /**
   * Returns an {@code fi_info} to {@link #free}.
   *
   * @param wanted null for the best, or for whatever {@code FI_PROVIDER} leaves
   */
  long choose(@Nullable String wanted) {
    String filter = Environment.get("FI_PROVIDER");
    long info = 0;
    if (wanted != null || filter != null) {
      info = query(wanted, false);
    } else {
      for (int i = 0; info == 0 && i < BEST_FIRST.size(); i++) {
        info = query(BEST_FIRST.get(i), false);
      }
    }
    if (info != 0) {
      String provider = providerOf(info);
      // The protocol has no authentication, so it stays off the network until asked.
      if (ON_SOCKETS.contains(provider)
          && Environment.get("FI_" + provider.toUpperCase(Locale.ROOT) + "_IFACE") == null) {
        free(info);
        info = query(provider, true);
      }
    }
    if (info == 0) {
      throw new TransportException(
          NOT_FOUND,
          "libfabric %s (%s) has no provider %swith reliable messages and RDMA writes%s. Usable: %s"
              .formatted(
                  version(),
                  file(),
                  wanted == null ? "" : "'" + wanted + "' ",
                  filter == null ? "" : " within FI_PROVIDER=" + filter,
                  providers().keySet()));
    }
    return info;
  }

  /** The core provider: {@code tcp} for {@code tcp;ofi_rxm}. */
  static String providerOf(long info) {
    String layers =
        Block.string(
            Block.pointerAt(Block.pointerAt(info, Fi.INFO_FABRIC_ATTR), Fi.FABRIC_ATTR_PROV_NAME));
    return layers.split(";", -1)[0];
  }

  /** Returns a list of {@code fi_info}, or 0. */
  private long query(@Nullable String provider, boolean onLoopback) {
    long hints = hints(provider);
    try (Block out = Block.allocate(Long.BYTES);
        Block loopback =
            Block.allocate(16).putBytes(0, "127.0.0.1".getBytes(StandardCharsets.US_ASCII))) {
      // The first call loads every provider, and their dependencies.
      long result =
          SignalGuard.around(
              () ->
                  function("fi_getinfo")
                      .call(
                          Math.min(versionCode(), Fi.API_VERSION),
                          onLoopback ? loopback.address() : 0,
                          0,
                          onLoopback ? Fi.SOURCE : 0,
                          hints,
                          out.address()));
      if ((int) result == -Fi.ENODATA) {
        return 0;
      }
      check("fi_getinfo", result);
      return out.getLong(0);
    } finally {
      free(hints);
    }
  }

  private long hints(@Nullable String provider) {
    long hints = function("fi_dupinfo").call(0);
    Block.at(hints, 16)
        .putLong(Fi.INFO_CAPS, Fi.MSG | Fi.SEND | Fi.RECV | Fi.RMA | Fi.WRITE | Fi.REMOTE_WRITE);
    Fi.attributes(hints, Fi.INFO_EP_ATTR, 4).putInt(Fi.EP_ATTR_TYPE, Fi.EP_RDM);
    Fi.attributes(hints, Fi.INFO_TX_ATTR, 32).putLong(Fi.TX_MSG_ORDER, Fi.ORDER_SAS);
    Fi.attributes(hints, Fi.INFO_RX_ATTR, 32).putLong(Fi.RX_MSG_ORDER, Fi.ORDER_SAS);
    Fi.attributes(hints, Fi.INFO_DOMAIN_ATTR, 56)
        .putInt(
            Fi.DOMAIN_ATTR_MR_MODE,
            Fi.MR_LOCAL | Fi.MR_VIRT_ADDR | Fi.MR_ALLOCATED | Fi.MR_PROV_KEY)
        .putLong(Fi.DOMAIN_ATTR_CQ_DATA_SIZE, Integer.BYTES);
    if (provider != null) {
      Fi.attributes(hints, Fi.INFO_FABRIC_ATTR, 24)
          .putLong(Fi.FABRIC_ATTR_PROV_NAME, Libc.strdup(provider));
    }
    return hints;
  }

  void free(long info) {
    function("fi_freeinfo").call(info);
  }

  NativeFunction function(String name) {
    return library.function(name);
  }

  private int versionCode() {
    return (int) function("fi_version").call();
  }

  /** Providers disagree on an error's sign. */
  String describe(int error) {
    return Block.string(function("fi_strerror").call(Math.abs(error)))
        + " ("
        + Math.abs(error)
        + ")";
  }

  void check(String function, long result) {
    if ((int) result < 0) {
      throw new TransportException(SYSTEM_ERROR, function + " failed: " + describe((int) result));
    }
  }
}
