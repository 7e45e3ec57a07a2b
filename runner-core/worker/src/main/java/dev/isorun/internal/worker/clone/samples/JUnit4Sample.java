package dev.isorun.internal.worker.clone.samples;

import static org.junit.Assert.assertEquals;

import org.junit.After;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Test;

/** Public, as JUnit 4 requires. */
public class JUnit4Sample {
  @BeforeClass
  public static void beforeClass() {}

  @Before
  public void before() {}

  @After
  public void after() {}

  @Test
  public void testAsserts() {
    assertEquals("1", String.valueOf(1));
  }

  /** Is filtered out, as all but one of a class's methods are in a fork. */
  @Test(expected = NumberFormatException.class)
  public void testThrows() {
    Integer.parseInt("");
  }
}
