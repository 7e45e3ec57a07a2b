package dev.isorun.internal.worker.clone.samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JupiterSample {
  @BeforeAll
  static void beforeAll() {}

  @AfterAll
  static void afterAll() {}

  @BeforeEach
  void beforeEach() {}

  @AfterEach
  void afterEach() {}

  @Test
  void asserts() {
    assertEquals("1", String.valueOf(1));
    assertEquals(1, "1".length());
    assertTrue("".isEmpty());
    assertNotNull(assertThrows(NumberFormatException.class, () -> Integer.parseInt("")));
  }
}
