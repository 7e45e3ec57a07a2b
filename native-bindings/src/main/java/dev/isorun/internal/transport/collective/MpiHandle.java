package dev.isorun.internal.transport.collective;

import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;

/** MPI's predefined handles, named as in mpi.h without the prefix. */
enum MpiHandle {
  COMM_WORLD("comm_world", 0x44000000),
  ERRORS_RETURN("errors_return", 0x54000001),
  INT8_T("int8_t", 0x4c000137),
  INT16_T("int16_t", 0x4c000238),
  INT32_T("int32_t", 0x4c000439),
  INT64_T("int64_t", 0x4c00083a),
  UINT8_T("uint8_t", 0x4c00013b),
  UINT16_T("uint16_t", 0x4c00023c),
  UINT32_T("uint32_t", 0x4c00043d),
  UINT64_T("uint64_t", 0x4c00083e),
  FLOAT("float", 0x4c00040a),
  DOUBLE("double", 0x4c00080b),
  MAX("op_max", 0x58000001),
  MIN("op_min", 0x58000002),
  SUM("op_sum", 0x58000003),
  PROD("op_prod", 0x58000004);

  final String openMpiSymbol;
  final int mpichValue;

  MpiHandle(String openMpiName, int mpichValue) {
    this.openMpiSymbol = "ompi_mpi_" + openMpiName;
    this.mpichValue = mpichValue;
  }

  /** The 16-bit floats map to an integer of their size, which can move them but not add them. */
  static MpiHandle of(DataType type) {
    return switch (type) {
      case INT8 -> INT8_T;
      case UINT8 -> UINT8_T;
      case INT16 -> INT16_T;
      case UINT16, FLOAT16, BFLOAT16 -> UINT16_T;
      case INT32 -> INT32_T;
      case UINT32 -> UINT32_T;
      case INT64 -> INT64_T;
      case UINT64 -> UINT64_T;
      case FLOAT32 -> FLOAT;
      case FLOAT64 -> DOUBLE;
    };
  }

  /** An average is a sum that is divided afterwards. */
  static MpiHandle of(ReduceOp op) {
    return switch (op) {
      case SUM, AVG -> SUM;
      case PROD -> PROD;
      case MAX -> MAX;
      case MIN -> MIN;
    };
  }
}
