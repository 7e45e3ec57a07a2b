package dev.isorun.internal.transport.fabric;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.NativeFunction;

/** libfabric's constants, struct offsets and function-table slots. */
final class Fi {
  @CValue("FI_MSG")
  static final long MSG = 1L << 1;

  @CValue("FI_RMA")
  static final long RMA = 1L << 2;

  @CValue("FI_WRITE")
  static final long WRITE = 1L << 9;

  @CValue("FI_RECV")
  static final long RECV = 1L << 10;

  @CValue("FI_SEND")
  static final long SEND = 1L << 11;

  @CValue("FI_REMOTE_WRITE")
  static final long REMOTE_WRITE = 1L << 13;

  @CValue("FI_SOURCE")
  static final long SOURCE = 1L << 57;

  @CValue("FI_ORDER_SAS")
  static final long ORDER_SAS = 1L << 8;

  @CValue("FI_EP_RDM")
  static final int EP_RDM = 3;

  @CValue("FI_AV_TABLE")
  static final int AV_TABLE = 2;

  @CValue("FI_CQ_FORMAT_DATA")
  static final int CQ_FORMAT_DATA = 3;

  @CValue("FI_ENABLE")
  static final int ENABLE = 6;

  @CValue("FI_MR_LOCAL")
  static final int MR_LOCAL = 1 << 2;

  @CValue("FI_MR_VIRT_ADDR")
  static final int MR_VIRT_ADDR = 1 << 4;

  @CValue("FI_MR_ALLOCATED")
  static final int MR_ALLOCATED = 1 << 5;

  @CValue("FI_MR_PROV_KEY")
  static final int MR_PROV_KEY = 1 << 6;

  @CValue("FI_EAGAIN")
  static final int EAGAIN = 11;

  @CValue("FI_ENODATA")
  static final int ENODATA = 61;

  @CValue("FI_EAVAIL")
  static final int EAVAIL = 259;

  @CValue("FI_VERSION(1, 17)")
  static final int API_VERSION = 1 << 16 | 17;

  @CValue("offsetof(struct fi_info, next)")
  static final int INFO_NEXT = 0;

  @CValue("offsetof(struct fi_info, caps)")
  static final int INFO_CAPS = 8;

  @CValue("offsetof(struct fi_info, tx_attr)")
  static final int INFO_TX_ATTR = 72;

  @CValue("offsetof(struct fi_info, rx_attr)")
  static final int INFO_RX_ATTR = 80;

  @CValue("offsetof(struct fi_info, ep_attr)")
  static final int INFO_EP_ATTR = 88;

  @CValue("offsetof(struct fi_info, domain_attr)")
  static final int INFO_DOMAIN_ATTR = 96;

  @CValue("offsetof(struct fi_info, fabric_attr)")
  static final int INFO_FABRIC_ATTR = 104;

  @CValue("offsetof(struct fi_tx_attr, msg_order)")
  static final int TX_MSG_ORDER = 24;

  @CValue("offsetof(struct fi_rx_attr, msg_order)")
  static final int RX_MSG_ORDER = 24;

  @CValue("offsetof(struct fi_ep_attr, type)")
  static final int EP_ATTR_TYPE = 0;

  @CValue("offsetof(struct fi_domain_attr, name)")
  static final int DOMAIN_ATTR_NAME = 8;

  @CValue("offsetof(struct fi_domain_attr, mr_mode)")
  static final int DOMAIN_ATTR_MR_MODE = 36;

  @CValue("offsetof(struct fi_domain_attr, cq_data_size)")
  static final int DOMAIN_ATTR_CQ_DATA_SIZE = 48;

  @CValue("offsetof(struct fi_fabric_attr, prov_name)")
  static final int FABRIC_ATTR_PROV_NAME = 16;

  @CValue("offsetof(struct fi_av_attr, type)")
  static final int AV_ATTR_TYPE = 0;

  @CValue("offsetof(struct fi_cq_attr, format)")
  static final int CQ_ATTR_FORMAT = 16;

  @CValue("offsetof(struct fi_cq_data_entry, op_context)")
  static final int ENTRY_OP_CONTEXT = 0;

  @CValue("offsetof(struct fi_cq_data_entry, flags)")
  static final int ENTRY_FLAGS = 8;

  @CValue("offsetof(struct fi_cq_data_entry, len)")
  static final int ENTRY_LEN = 16;

  @CValue("offsetof(struct fi_cq_data_entry, data)")
  static final int ENTRY_DATA = 32;

  @CValue("offsetof(struct fi_cq_err_entry, op_context)")
  static final int ERROR_OP_CONTEXT = 0;

  @CValue("offsetof(struct fi_cq_err_entry, flags)")
  static final int ERROR_FLAGS = 8;

  @CValue("offsetof(struct fi_cq_err_entry, err)")
  static final int ERROR_ERR = 56;

  @CValue("offsetof(struct fid_mr, mem_desc)")
  static final int MR_MEM_DESC = 24;

  @CValue("offsetof(struct fid_mr, key)")
  static final int MR_KEY = 32;

  @CValue("offsetof(struct fid, ops)")
  static final int FID_OPS = 16;

  @CValue("offsetof(struct fid_fabric, ops)")
  static final int FABRIC_OPS = 24;

  @CValue("offsetof(struct fid_domain, ops)")
  static final int DOMAIN_OPS = 24;

  @CValue("offsetof(struct fid_domain, mr)")
  static final int DOMAIN_MR = 32;

  @CValue("offsetof(struct fid_ep, cm)")
  static final int EP_CM = 32;

  @CValue("offsetof(struct fid_ep, msg)")
  static final int EP_MSG = 40;

  @CValue("offsetof(struct fid_ep, rma)")
  static final int EP_RMA = 48;

  @CValue("offsetof(struct fid_av, ops)")
  static final int AV_OPS = 24;

  @CValue("offsetof(struct fid_cq, ops)")
  static final int CQ_OPS = 24;

  @CValue("offsetof(struct fi_ops, close)")
  static final int OP_CLOSE = 8;

  @CValue("offsetof(struct fi_ops, bind)")
  static final int OP_BIND = 16;

  @CValue("offsetof(struct fi_ops, control)")
  static final int OP_CONTROL = 24;

  @CValue("offsetof(struct fi_ops_fabric, domain)")
  static final int OP_DOMAIN = 8;

  @CValue("offsetof(struct fi_ops_domain, av_open)")
  static final int OP_AV_OPEN = 8;

  @CValue("offsetof(struct fi_ops_domain, cq_open)")
  static final int OP_CQ_OPEN = 16;

  @CValue("offsetof(struct fi_ops_domain, endpoint)")
  static final int OP_ENDPOINT = 24;

  @CValue("offsetof(struct fi_ops_mr, reg)")
  static final int OP_REG = 8;

  @CValue("offsetof(struct fi_ops_cm, getname)")
  static final int OP_GETNAME = 16;

  @CValue("offsetof(struct fi_ops_msg, recv)")
  static final int OP_RECV = 8;

  @CValue("offsetof(struct fi_ops_msg, send)")
  static final int OP_SEND = 32;

  @CValue("offsetof(struct fi_ops_rma, writedata)")
  static final int OP_WRITEDATA = 64;

  @CValue("offsetof(struct fi_ops_av, insert)")
  static final int OP_INSERT = 8;

  @CValue("offsetof(struct fi_ops_cq, read)")
  static final int OP_READ = 8;

  @CValue("offsetof(struct fi_ops_cq, readerr)")
  static final int OP_READERR = 24;

  @CValue("sizeof(struct fi_cq_data_entry)")
  static final int ENTRY_SIZE = 40;

  /** More than any attribute or error struct takes, so that fields added later read as zero. */
  static final int ROOMY = 256;

  private Fi() {}

  /** Most of libfabric's API is inline functions that call through an object's table. */
  static NativeFunction method(long object, int table, int slot) {
    return new NativeFunction(Block.pointerAt(Block.pointerAt(object, table), slot));
  }

  /** The struct that a field of an {@code fi_info} points to, up to the given size. */
  static Block attributes(long info, int field, int size) {
    return Block.at(Block.pointerAt(info, field), size);
  }
}
