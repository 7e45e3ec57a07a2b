package dev.isorun.internal.api;

import dev.isorun.internal.worker.TestApi;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Refuses to run a test of the API outside its fork. */
public final class ForkedExtension implements BeforeEachCallback {
  public ForkedExtension() {}

  @Override
  public void beforeEach(ExtensionContext context) {
    if (context.getConfigurationParameter(TestApi.FORKED).isEmpty()) {
      throw new IllegalStateException(
          "this test needs a JVM of its own: add the engine 'isorun' to the engines that the build includes");
    }
  }
}
