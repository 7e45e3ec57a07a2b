package dev.isorun.internal.worker.clone.samples;

import junit.framework.TestCase;

/** Public, as JUnit 3 requires. */
public class JUnit3Sample extends TestCase {
  public void testAsserts() {
    assertEquals("1", String.valueOf(1));
  }

  /** Is filtered out, as all but one of a class's methods are in a fork. */
  public void testLength() {
    assertEquals(1, "1".length());
  }
}
