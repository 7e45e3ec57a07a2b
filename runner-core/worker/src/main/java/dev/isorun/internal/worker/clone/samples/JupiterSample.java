package dev.isorun.internal.worker.clone.samples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JupiterSample extends InheritedSample {
  private String field = "";

  @BeforeAll
  static void beforeAll() {}

  @AfterAll
  static void afterAll() {}

  @BeforeEach
  void beforeEach() {
    field = "";
  }

  @AfterEach
  void afterEach() {}

  @Test
  void asserts() {
    assertEquals("1", String.valueOf(1));
    assertEquals(1, "1".length());
    assertTrue(field.isEmpty());
    assertFalse("1".isEmpty());
    assertNull(null);
    assertArrayEquals(new String[0], new String[0]);
    assertNotNull(assertThrows(NumberFormatException.class, () -> Integer.parseInt("")));
  }
}
