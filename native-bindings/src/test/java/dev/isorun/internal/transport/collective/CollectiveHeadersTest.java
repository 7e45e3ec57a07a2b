package dev.isorun.internal.transport.collective;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.transport.device.GpuLibrary;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import dev.isorun.transport.testing.Header;
import dev.isorun.transport.testing.Needs;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollectiveHeadersTest {
  private static final List<String> GPU_COMPILER = List.of("cc", "-D__HIP_PLATFORM_AMD__");

  @ParameterizedTest
  @CsvSource({"OPENMPI, mpicc.openmpi, libopenmpi-dev", "MPICH, mpicc.mpich, libmpich-dev"})
  void mpi(MpiFlavor flavor, String compiler, String debianPackage) {
    Needs.program(compiler, debianPackage);
    Header header = new Header(List.of(compiler), "mpi.h");
    Needs.installed(header.isInstalled(), debianPackage);
    StringBuilder checks = new StringBuilder();
    for (MpiHandle handle : MpiHandle.values()) {
      checks.append(
          "assert((long) MPI_%s == (long) %s);\n"
              .formatted(
                  handle,
                  flavor == MpiFlavor.MPICH ? handle.mpichValue : "&" + handle.openMpiSymbol));
    }
    checks.append(
        "assert((long) MPI_IN_PLACE == %d && (long) MPI_STATUS_IGNORE == %d);\n"
            .formatted(flavor.inPlace, flavor.statusIgnore));
    header
        .constantsOf(MpiSession.class)
        .value("sizeof(MPI_Request) <= 8 && sizeof(MPI_Comm) <= 8", 1)
        .value(
            "MPI_MAX_LIBRARY_VERSION_STRING <= %d && MPI_MAX_ERROR_STRING <= %<d"
                .formatted(MpiLibrary.TEXT_BYTES),
            1)
        .functions(
            "int",
            """
            MPI_Init_thread(int *, char ***, int, int *)
            MPI_Initialized(int *)
            MPI_Finalized(int *)
            MPI_Finalize(void)
            MPI_Get_library_version(char *, int *)
            MPI_Error_string(int, char *, int *)
            MPI_Comm_set_errhandler(MPI_Comm, MPI_Errhandler)
            MPI_Comm_dup(MPI_Comm, MPI_Comm *)
            MPI_Comm_free(MPI_Comm *)
            MPI_Comm_rank(MPI_Comm, int *)
            MPI_Comm_size(MPI_Comm, int *)
            MPI_Send(const void *, int, MPI_Datatype, int, int, MPI_Comm)
            MPI_Recv(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *)
            MPI_Isend(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *)
            MPI_Irecv(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *)
            MPI_Wait(MPI_Request *, MPI_Status *)
            MPI_Bcast(void *, int, MPI_Datatype, int, MPI_Comm)
            MPI_Allreduce(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm)
            MPI_Reduce(const void *, void *, int, MPI_Datatype, MPI_Op, int, MPI_Comm)
            MPI_Reduce_scatter_block(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm)
            MPI_Allgather(const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm)
            """)
        .verifyAtRunTime(checks.toString());
  }

  @Test
  void nccl() {
    Header header = new Header(GPU_COMPILER, "nccl.h");
    Needs.fromCondaForge(header.isInstalled(), "nccl.h and the headers of CUDA on CPATH");
    verifyCollectives(header);
  }

  @Test
  void rccl() {
    Header header = new Header(GPU_COMPILER, "rccl/rccl.h").renaming("cuda", "hip");
    assumeTrue(header.isInstalled(), "needs rccl/rccl.h and the headers of HIP on CPATH");
    verifyCollectives(header);
  }

  private static void verifyCollectives(Header header) {
    for (DataType type : DataType.values()) {
      if (NcclBackend.code(type) != NcclBackend.NO_SUCH_TYPE) {
        header.value(ncclName(type), NcclBackend.code(type));
      }
    }
    for (ReduceOp op : ReduceOp.values()) {
      header.value(ncclName(op), NcclBackend.code(op));
    }
    header
        .constantsOf(NcclLibrary.class)
        .functions("const char *", "ncclGetErrorString(ncclResult_t)\nncclGetLastError(ncclComm_t)")
        .functions(
            "ncclResult_t",
            """
            ncclGetVersion(int *)
            ncclGetUniqueId(ncclUniqueId *)
            ncclCommInitRank(ncclComm_t *, int, ncclUniqueId, int)
            ncclCommDestroy(ncclComm_t)
            ncclCommAbort(ncclComm_t)
            ncclCommGetAsyncError(ncclComm_t, ncclResult_t *)
            ncclGroupStart(void)
            ncclGroupEnd(void)
            ncclSend(const void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t)
            ncclRecv(void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t)
            ncclAllReduce(const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t, cudaStream_t)
            ncclReduceScatter(const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t, cudaStream_t)
            ncclBroadcast(const void *, void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t)
            ncclReduce(const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, int, ncclComm_t, cudaStream_t)
            ncclAllGather(const void *, void *, size_t, ncclDataType_t, ncclComm_t, cudaStream_t)
            """)
        .verify();
  }

  @Test
  void cuda() {
    Header header = new Header(GPU_COMPILER, "cuda_runtime_api.h");
    Needs.fromCondaForge(header.isInstalled(), "the headers of CUDA on CPATH");
    verifyRuntime(header);
  }

  @Test
  void hip() {
    Header header = new Header(GPU_COMPILER, "hip/hip_runtime_api.h").renaming("cuda", "hip");
    Needs.installed(header.isInstalled(), "libamdhip64-dev");
    verifyRuntime(header);
  }

  private static void verifyRuntime(Header header) {
    header
        .constantsOf(GpuLibrary.class)
        .functions("const char *", "cudaGetErrorString(cudaError_t)")
        .functions(
            "cudaError_t",
            """
            cudaRuntimeGetVersion(int *)
            cudaGetDeviceCount(int *)
            cudaSetDevice(int)
            cudaMalloc(void **, size_t)
            cudaFree(void *)
            cudaMemset(void *, int, size_t)
            cudaMemcpy(void *, const void *, size_t, enum cudaMemcpyKind)
            cudaStreamCreate(cudaStream_t *)
            cudaStreamSynchronize(cudaStream_t)
            cudaStreamQuery(cudaStream_t)
            cudaStreamDestroy(cudaStream_t)
            """)
        .verify();
  }

  private static String ncclName(Enum<?> constant) {
    return "nccl"
        + constant.name().charAt(0)
        + constant.name().substring(1).toLowerCase(Locale.ROOT);
  }
}
