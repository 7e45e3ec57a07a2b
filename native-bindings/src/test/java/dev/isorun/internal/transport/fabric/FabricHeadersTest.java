package dev.isorun.internal.transport.fabric;

import dev.isorun.transport.testing.Header;
import dev.isorun.transport.testing.Needs;
import java.util.List;
import org.junit.jupiter.api.Test;

class FabricHeadersTest {
  @Test
  void libfabric() {
    Header header = new Header("rdma/fi_cm.h", "rdma/fi_rma.h", "rdma/fi_errno.h");
    Needs.installed(header.isInstalled(), "libfabric-dev");
    for (String struct : List.of("fi_av_attr", "fi_cq_attr", "fi_cq_err_entry")) {
      header.value("sizeof(struct %s) <= %d".formatted(struct, Fi.ROOMY), 1);
    }
    header
        .constantsOf(Fi.class)
        .functions("uint32_t", "fi_version(void)")
        .functions("const char *", "fi_strerror(int)")
        .functions("struct fi_info *", "fi_dupinfo(const struct fi_info *)")
        .functions("void", "fi_freeinfo(struct fi_info *)")
        .functions(
            "int",
            """
            fi_getinfo(uint32_t, const char *, const char *, uint64_t, const struct fi_info *, struct fi_info **)
            fi_fabric(struct fi_fabric_attr *, struct fid_fabric **, void *)
            struct fi_ops.close(struct fid *)
            struct fi_ops.bind(struct fid *, struct fid *, uint64_t)
            struct fi_ops.control(struct fid *, int, void *)
            struct fi_ops_fabric.domain(struct fid_fabric *, struct fi_info *, struct fid_domain **, void *)
            struct fi_ops_domain.av_open(struct fid_domain *, struct fi_av_attr *, struct fid_av **, void *)
            struct fi_ops_domain.cq_open(struct fid_domain *, struct fi_cq_attr *, struct fid_cq **, void *)
            struct fi_ops_domain.endpoint(struct fid_domain *, struct fi_info *, struct fid_ep **, void *)
            struct fi_ops_mr.reg(struct fid *, const void *, size_t, uint64_t, uint64_t, uint64_t, uint64_t, struct fid_mr **, void *)
            struct fi_ops_cm.getname(fid_t, void *, size_t *)
            struct fi_ops_av.insert(struct fid_av *, const void *, size_t, fi_addr_t *, uint64_t, void *)
            """)
        .functions(
            "ssize_t",
            """
            struct fi_ops_msg.recv(struct fid_ep *, void *, size_t, void *, fi_addr_t, void *)
            struct fi_ops_msg.send(struct fid_ep *, const void *, size_t, void *, fi_addr_t, void *)
            struct fi_ops_rma.writedata(struct fid_ep *, const void *, size_t, void *, uint64_t, fi_addr_t, uint64_t, uint64_t, void *)
            struct fi_ops_cq.read(struct fid_cq *, void *, size_t)
            struct fi_ops_cq.readerr(struct fid_cq *, struct fi_cq_err_entry *, uint64_t)
            """)
        .verify();
  }
}
