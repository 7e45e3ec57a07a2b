package dev.isorun.internal.fork.model;

import dev.isorun.internal.worker.Message;
import dev.isorun.internal.worker.TestApi;
import dev.isorun.internal.worker.TestId;
import org.jspecify.annotations.Nullable;

/**
 * A test as a worker names it.
 *
 * @param id without the module, config and cell, which a worker does not know of
 */
public record TestInfo(
    String id,
    @Nullable String uniqueId,
    @Nullable String className,
    @Nullable String methodName,
    String displayName) {

  /** The {@link #engine} of a GoogleTest case, whose class is its suite. */
  public static final String GOOGLE_TEST = "googletest";

  public static TestInfo of(Message event) {
    return new TestInfo(
        event.get("id"),
        event.get("uid"),
        event.find("class"),
        event.find("method"),
        event.get("name"));
  }

  public TestId parsedId() {
    return TestId.parse(id);
  }

  /** The id of its JUnit Platform engine; empty for what is not a JUnit test. */
  public String engine() {
    return uniqueId == null ? "" : uniqueId.substring("[engine:".length(), uniqueId.indexOf(']'));
  }

  /** The name of the {@code TestConfig} that it is; null for any other test. */
  public @Nullable String ownConfig() {
    if (className == null || methodName == null || !engine().equals(TestApi.ENGINE)) {
      return null;
    }
    return parsedId().config();
  }

  /** Whether it is the container with this unique id, or lies beneath it. Empty is above all. */
  public boolean isWithin(String container) {
    return uniqueId != null && uniqueId.startsWith(container);
  }
}
