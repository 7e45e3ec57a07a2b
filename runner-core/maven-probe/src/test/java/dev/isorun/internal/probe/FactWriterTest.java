package dev.isorun.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FactWriterTest {
  @Test
  void valuesStayOnTheirLineAndNullIsLeftOut() {
    FactWriter facts = new FactWriter().add("none", null).add("path", "C:\\a\tb\r\n");
    facts.addPair("env", "A", "x\ty");
    assertThat(facts).hasToString("path\tC:\\\\a\\tb\\r\\n\nenv\tA\tx\\ty\n\n");
  }
}
