package dev.isorun.internal.worker.clone.samples;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Public, as TestNG requires. */
public class TestNgSample {
  @BeforeClass
  public void beforeClass() {}

  @BeforeMethod
  public void beforeMethod() {}

  @Test
  public void testAsserts() {
    assertEquals(String.valueOf(1), "1");
  }
}
