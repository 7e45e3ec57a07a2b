package dev.isorun.internal.runner.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpirunLineTest {
  @ParameterizedTest
  @CsvSource({
    "/usr/bin/mpiexec -n 4 ./t -n 9, 4, ./t -n 9",
    "mpirun.openmpi --oversubscribe -np 2 ./t, 2, ./t",
    "mpirun --map-by core -np 3 ./t, 3, ''",
    "mpirun -n 2 ./a : -n 3 ./b, 5, ''",
    "cmake -E env A=1 mpiexec -n 2 ./t, 2, ''",
    "srun --ntasks=8 ./t, 8, ''",
    "srun -n6 ./t, 6, ''",
    "mpirun ./t, 1, ''"
  })
  void countsTheRanksAndTakesOverOnlyAPlainLine(String command, int ranks, String program) {
    MpirunLine line = MpirunLine.in(List.of(command.split(" "))).orElseThrow();

    assertThat(line.ranks()).isEqualTo(ranks);
    assertThat(String.join(" ", line.program())).isEqualTo(program);
  }

  @Test
  void anotherProgramsCountIsNoRanks() {
    assertThat(MpirunLine.in(List.of("./mpirun_test", "-n", "4"))).isEmpty();
  }
}
