package dev.isorun.internal.transport.ffi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.transport.collective.NcclLibrary;
import dev.isorun.transport.Platform;
import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.StandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which of several builds of a library is loaded. */
class SharedLibraryTest {
  @TempDir Path root;

  private Path install(String file) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    return Files.copy(StandIns.build("vendor"), root.resolve(file));
  }

  private Child loadRccl() {
    return Child.run(
        Map.of(
            "ISORUN_PLATFORM", "amd",
            "ROCM_PATH", root + "/rocm",
            "LD_LIBRARY_PATH", root + "/lib32:" + root + "/build"),
        Child.java(Describes.class.getName()));
  }

  @Test
  void theBuildOnLdLibraryPathWinsOverTheSystems() throws IOException {
    install("rocm/lib/librccl.so.1");
    Files.write(install("lib32/librccl.so.1"), new byte[] {0x7f, 'E', 'L', 'F', 1});
    Path own = install("build/librccl.so");

    assertThat(loadRccl().succeeded()).contains("RCCL 2.30.7 (" + own + ")");
  }

  @Test
  void aBuildThatDoesNotLoadIsNotReplacedByTheSystems() throws IOException {
    install("rocm/lib/librccl.so.1");
    Path own = Files.writeString(install("build/librccl.so.1"), "cut short");

    Child child = loadRccl();

    assertThat(child.exitCode()).isNotZero();
    assertThat(child.output()).contains("cannot load the amd collective library from " + own);
  }

  @Test
  void ncclHomeWinsOverCudaHome() throws IOException {
    install("cuda/lib64/libnccl.so.2");
    Path own = install("nccl/lib/libnccl.so.2");
    Map<String, String> environment =
        Map.of(
            "ISORUN_PLATFORM",
            "nvidia",
            "LD_LIBRARY_PATH",
            "",
            "CUDA_HOME",
            root + "/cuda",
            "NCCL_HOME",
            root + "/nccl");

    assertThat(Child.run(environment, Child.java(Describes.class.getName())).succeeded())
        .contains(own.toString());
  }

  static final class Describes {
    public static void main(String[] args) {
      System.out.println(NcclLibrary.of(Platform.current()).describe());
    }
  }
}
