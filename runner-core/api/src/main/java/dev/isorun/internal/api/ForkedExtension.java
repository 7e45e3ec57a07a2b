package dev.isorun.internal.api;

import dev.isorun.api.Rank;
import dev.isorun.internal.worker.TestApi;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Refuses to run a test of the API outside its fork, and looks after its {@link Rank} in there. */
public final class ForkedExtension
    implements BeforeEachCallback,
        ParameterResolver,
        AfterTestExecutionCallback,
        AfterEachCallback {
  public ForkedExtension() {}

  @Override
  public void beforeEach(ExtensionContext context) {
    if (context.getConfigurationParameter(TestApi.FORKED).isEmpty()) {
      throw new IllegalStateException(
          "this test needs a JVM of its own: add the engine 'isorun' to the engines that the build includes");
    }
    if (JoinedRank.isRank()) {
      JoinedRank.current().beginTest();
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Rank.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return JoinedRank.current();
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    if (JoinedRank.isRank()) {
      context.getExecutionException().ifPresent(JoinedRank.current()::leave);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    afterTestExecution(context);
    Throwable failure = JoinedRank.isRank() ? JoinedRank.current().release() : null;
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw failure instanceof Exception exception ? exception : new IllegalStateException(failure);
    }
  }
}
