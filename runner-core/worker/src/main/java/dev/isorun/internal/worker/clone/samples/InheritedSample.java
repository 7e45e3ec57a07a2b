package dev.isorun.internal.worker.clone.samples;

import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;

/** Makes Jupiter search a superclass, as it does for many real tests. */
abstract class InheritedSample {
  @Test
  @Disabled("only to be found")
  void inherited() {}
}
