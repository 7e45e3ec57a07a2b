package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.testng.TestNgEngine;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;

/** The gate for TestNG, whose engine is isorun's own and finds the class's other tests itself. */
public final class TestNgGate implements TestGate, TestNgEngine.Chooser {
  private final Message ownBatch;
  private final Chooser chooser;

  public TestNgGate(Message ownBatch, Chooser chooser) {
    this.ownBatch = ownBatch;
    this.chooser = chooser;
  }

  @Override
  public Message wholeClass() {
    return ownBatch;
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    TestNgEngine.deferChoice(test, this);
    return FilterResult.included(null);
  }

  @Override
  public UniqueId afterSetUp(Class<?> testClass) {
    return UniqueId.parse(chooser.afterSetUpUnchecked(testClass, false).get("uid"));
  }

  @Override
  public void decline(String reason) {
    chooser.decline(reason);
  }
}
