package dev.isorun.internal.runner.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MatrixTest {
  @Test
  void noMatrixIsOneEmptyCell() {
    assertThat(Matrix.NONE.cells()).hasToString("[{}]");
    assertThat(Matrix.parse(List.of()).withPairwise(true).cells()).hasToString("[{}]");
  }

  @Test
  void multipliesSortedAxesWithValuesAsWritten() {
    assertThat(matrix("B=2,1,2", "A=z,y").cells())
        .hasToString("[{A=z, B=2}, {A=z, B=1}, {A=y, B=2}, {A=y, B=1}]");
  }

  @Test
  void readsUnsetEmptyAndEscapedValues() {
    assertThat(matrix("K=<unset>,,a\\,b,x=y z,C:\\dir\\\\,\\<unset>,é\n\\").axes().get("K"))
        .containsExactly(null, "", "a,b", "x=y z", "C:\\dir\\", "<unset>", "é\n\\");
    assertThat(matrix("K=").axes().get("K")).containsExactly("");
  }

  @Test
  void refusesMalformedAxes() {
    assertThatThrownBy(() -> matrix("K")).hasMessageContaining("K=a,b,c");
    assertThatThrownBy(() -> matrix("=a")).hasMessageContaining("name is empty");
    assertThatThrownBy(() -> matrix("K =a")).hasMessageContaining("not a variable name");
  }

  @Test
  void laterAxesReplaceEarlierOnesAndBindIncludedCells() {
    Matrix file =
        new Matrix(
            matrix("A=1,2").axes(),
            List.of(row(Map.of("A", "3")), row(Map.of("A", "4", "X", "x"))),
            List.of(row(Map.of("A", "2"))),
            false);
    assertThat(file.cells()).hasToString("[{A=1}, {A=3}, {A=4, X=x}]");
    assertThat(file.then(Matrix.NONE).cells()).isEqualTo(file.cells());
    assertThat(file.then(matrix("A=4", "B=b")).cells())
        .hasToString("[{A=4, B=b}, {A=4, B=b, X=x}]");
    assertThatThrownBy(() -> file.then(matrix("A=2")).cells())
        .hasMessageContaining("excludes every cell");
  }

  @Test
  void refusesPastTenThousandCells() {
    assertThat(uniform(4, 10).cells()).hasSize(10_000);
    for (Matrix large :
        List.of(uniform(1, 10_001), uniform(100, 10), uniform(3, 101).withPairwise(true))) {
      assertThatThrownBy(large::cells)
          .isInstanceOf(UsageException.class)
          .hasMessageContaining("10,000 cells");
    }
  }

  @Test
  void pairwiseStaysSmallWhereTheProductIsHuge() {
    assertThat(uniform(4, 3).withPairwise(true).cells()).hasSizeLessThanOrEqualTo(12);
    List<SortedMap<String, String>> cells = uniform(20, 10).withPairwise(true).cells();
    assertThat(cells).hasSizeLessThan(260);
    assertThat(pairs(cells)).hasSize(20 * 10 + 20 * 19 * 10 * 10);
  }

  @Test
  void agreesWithBruteForceOnRandomMatrices() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Matrix plain = uniform(1 + random.nextInt(5), 2 + random.nextInt(2));
      List<SortedMap<String, String>> product = plain.cells();
      List<SortedMap<String, String>> excludes = new ArrayList<>();
      for (int i = random.nextInt(6); i > 0; i--) {
        SortedMap<String, String> exclude = row(product.get(random.nextInt(product.size())));
        exclude.keySet().removeIf(name -> exclude.size() > 1 && random.nextBoolean());
        excludes.add(exclude);
      }
      List<SortedMap<String, String>> allowed =
          product.stream()
              .filter(c -> excludes.stream().noneMatch(e -> c.entrySet().containsAll(e.entrySet())))
              .toList();
      Matrix matrix = new Matrix(plain.axes(), List.of(), excludes, false);
      if (allowed.isEmpty()) {
        assertThatThrownBy(matrix.withPairwise(true)::cells).hasMessageContaining("every cell");
        continue;
      }
      assertThat(matrix.cells()).isEqualTo(allowed);
      List<SortedMap<String, String>> cover = matrix.withPairwise(true).cells();
      assertThat(allowed).containsAll(cover);
      assertThat(pairs(cover)).isEqualTo(pairs(allowed));
    }
  }

  private static Set<String> pairs(List<SortedMap<String, String>> cells) {
    Set<String> pairs = new HashSet<>();
    for (SortedMap<String, String> cell : cells) {
      cell.entrySet().forEach(a -> cell.entrySet().forEach(b -> pairs.add(a + " " + b)));
    }
    return pairs;
  }

  private static SortedMap<String, String> row(Map<String, String> values) {
    return new TreeMap<>(values);
  }

  private static Matrix matrix(String... options) {
    return Matrix.parse(List.of(options));
  }

  private static Matrix uniform(int axes, int size) {
    String values =
        IntStream.range(0, size).mapToObj(String::valueOf).collect(Collectors.joining(","));
    return Matrix.parse(IntStream.range(0, axes).mapToObj(i -> "A" + i + "=" + values).toList());
  }
}
