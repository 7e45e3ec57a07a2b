package dev.isorun.internal.transport.plugin;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.transport.testing.Header;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the headers in NCCL's source, of which no package exists. */
class PluginHeadersTest {
  private static final String NEEDS =
      "needs plugins/net/example/nccl and src/include/plugin of NCCL's source on CPATH";

  @ParameterizedTest
  @ValueSource(ints = {6, 7, 8, 9, 10, 11, 12})
  void net(int version) {
    Header header = new Header("net.h", "net_v12.h");
    assumeTrue(header.isInstalled(), NEEDS);
    for (NetFunction function : NetFunction.values()) {
      if (function != NetFunction.FINALIZE || version >= 11) {
        header.value(
            "offsetof(ncclNet_v%d_t, %s)".formatted(version, function.field), function.offset);
      }
    }
    Map.of(
            "name",
            NetPlugin.PROPERTY_NAME,
            "ptrSupport",
            NetPlugin.PROPERTY_PTR_SUPPORT,
            "speed",
            NetPlugin.speedOffset(version),
            "maxRecvs",
            NetPlugin.maxRecvsOffset(version))
        .forEach(
            (field, offset) ->
                header.value(
                    "offsetof(ncclNetProperties_v%d_t, %s)".formatted(version, field), offset));
    String config = "ncclNetCommConfig_vN_t *, ";
    String functions =
        """
        T.init(%sncclDebugLogger_t%s)
        T.devices(int *)
        T.getProperties(int, ncclNetProperties_vN_t *)
        T.listen(%3$sint, void *, void **)
        T.connect(%3$sint, %4$svoid *, void **%8$s)
        T.accept(void *, void **%8$s)
        T.regMr(void *, void *, %9$s, int, void **)
        T.deregMr(void *, void *)
        T.isend(void *, void *, %5$s, int, void *, %6$svoid **)
        T.irecv(void *, int, void **, %5$s *, int *, void **, %7$svoid **)
        T.iflush(void *, int, void **, int *, void **, void **)
        T.test(void *, int *, int *)
        T.closeSend(void *)
        T.closeRecv(void *)
        T.closeListen(void *)
        """
                .formatted(
                    version >= 11 ? "void **, uint64_t, " + config : "",
                    version >= 10 ? ", ncclProfilerCallback_t" : "",
                    version >= 11 ? "void *, " : "",
                    version == 10 ? config : "",
                    version >= 9 ? "size_t" : "int",
                    version >= 10 ? "void *, " : "",
                    version >= 10 ? "void **, " : "",
                    version >= 7 ? ", ncclNetDeviceHandle_vN_t **" : "",
                    version >= 8 ? "size_t" : "int")
            + (version >= 11 ? "T.finalize(void *)" : "");
    header
        .constantsOf(NetPlugin.class, PluginLog.class, BaseTransport.class)
        .functions(
            "ncclResult_t", functions.replace("T.", "ncclNet_vN_t.").replace("_vN", "_v" + version))
        .verify();
  }

  @Test
  void tuner() {
    Header types = new Header("err.h", "common.h", "tuner/tuner_v6.h");
    assumeTrue(types.isInstalled(), NEEDS);
    Header header = new Header("err.h", "common.h").line("typedef int ncclFunc_t;");
    IntStream.rangeClosed(2, 6)
        .forEach(version -> header.line("#include <tuner/tuner_v" + version + ".h>"));
    header
        .constantsOf(TunerPlugin.class)
        .functions(
            "ncclResult_t",
            """
        ncclTuner_v2_t.init(size_t, size_t, ncclDebugLogger_t, void **)
        ncclTuner_v3_t.init(size_t, size_t, ncclDebugLogger_t, void **)
        ncclTuner_v4_t.init(size_t, size_t, ncclDebugLogger_t, void **)
        ncclTuner_v5_t.init(void **, uint64_t, size_t, size_t, ncclDebugLogger_t, ncclNvlDomainInfo_v5_t *, ncclTunerConstants_v5_t *)
        ncclTuner_v6_t.init(void **, uint64_t, size_t, size_t, ncclDebugLogger_t, ncclNvlDomainInfo_v5_t *, ncclTunerConstants_v5_t *)
        ncclTuner_v2_t.getCollInfo(void *, int, size_t, int, int, int, int *, int *, int *)
        ncclTuner_v3_t.getCollInfo(void *, int, size_t, int, float **, int, int, int *)
        ncclTuner_v4_t.getCollInfo(void *, int, size_t, int, float **, int, int, int, int *)
        ncclTuner_v5_t.getCollInfo(void *, int, size_t, int, float **, int, int, int, int *)
        ncclTuner_v6_t.getCollInfo(void *, int, size_t, int, float **, int, int, int, int *)
        ncclTuner_v2_t.destroy(void *)
        ncclTuner_v6_t.finalize(void *)
        """)
        .verify();
  }
}
