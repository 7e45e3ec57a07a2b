package dev.isorun.internal.fork.os;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BundledLibraryTest {
  @ParameterizedTest
  @CsvSource({
    "Mac OS X, aarch64, '', flying needs Linux on x86-64 or aarch64",
    "Linux, riscv64, '', flying needs Linux on x86-64 or aarch64",
    "Linux, amd64, 7f00-7f01 r-xp 0 0:0 1 /lib/ld-musl-x86_64.so.1, this system has musl",
    "Linux, aarch64, 7f00-7f01 r-xp 0 0:0 1 /lib/libc.so.6, without a C compiler for aarch64"
  })
  void saysWhatAMachineLacks(String system, String processor, String memoryMap, String reason) {
    assertThat(new BundledLibrary("absent", "flying").objection(system, processor, memoryMap))
        .hasValueSatisfying(text -> assertThat(text).contains(reason));
  }
}
