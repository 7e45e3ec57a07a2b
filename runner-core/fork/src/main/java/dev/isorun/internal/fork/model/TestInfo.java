package dev.isorun.internal.fork.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.worker.TestApi;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.TestId;
import java.net.URLDecoder;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/**
 * A test as a worker names it.
 *
 * @param id without the module, config and cell, which a worker does not know of
 * @param invocation as {@link InvocationNames} gives it; null for a test that has no index
 */
public record TestInfo(
    String id,
    @Nullable String uniqueId,
    @Nullable String className,
    @Nullable String methodName,
    String displayName,
    @Nullable String invocation,
    ReportNames reportNames) {

  /** The {@link #engine} of a GoogleTest case, whose class is its suite. */
  public static final String GOOGLE_TEST = "googletest";

  private static final String CTEST_SEGMENT = "/[ctest:";

  /** A test that is no invocation, or has not run. */
  public TestInfo(
      String id,
      @Nullable String uniqueId,
      @Nullable String className,
      @Nullable String methodName,
      String displayName) {
    this(id, uniqueId, className, methodName, displayName, null, ReportNames.NONE);
  }

  /** The same test, with what tells it from the other invocations of its method. */
  public TestInfo asInvocation(@Nullable String names) {
    return new TestInfo(id, uniqueId, className, methodName, displayName, names, reportNames);
  }

  /** The same test under another id. */
  public TestInfo withId(String other) {
    return new TestInfo(
        other, uniqueId, className, methodName, displayName, invocation, reportNames);
  }

  /**
   * Whether people know it by its display name rather than by a method's: Spock's features, and
   * tests with no method, such as Cucumber's, Kotest's and ArchUnit's.
   */
  public boolean goesByDisplayName() {
    return className != null
        && (engine().equals("spock") || (methodName == null && parsedId().isUniqueId()));
  }

  /** Whether its engine makes up the tests in it only as it runs, under names of their own. */
  public boolean mayHoldNamedTests() {
    return engine().equals("spock")
        ? id.endsWith(")") && !id.endsWith("\\)")
        : uniqueId != null && className != null && methodName == null && !parsedId().isUniqueId();
  }

  public static TestInfo of(Message event) {
    return new TestInfo(
        event.get("id"),
        event.get("uid"),
        event.find("class"),
        event.find("method"),
        event.get("name"),
        null,
        new ReportNames(event.find("legacyName"), event.find("classDisplayName")));
  }

  public TestId parsedId() {
    return TestId.parse(id);
  }

  /** The id of its JUnit Platform engine; empty for what is not a JUnit test. */
  public String engine() {
    return uniqueId == null ? "" : uniqueId.substring("[engine:".length(), uniqueId.indexOf(']'));
  }

  /** The same test as that of CTest with this name, or as one of the cases in it. */
  public TestInfo inCTest(String name) {
    String own = uniqueId == null ? "[engine:ctest]" : uniqueId;
    return new TestInfo(
        id,
        own + CTEST_SEGMENT + URLEncoder.encode(name, UTF_8) + "]",
        className,
        methodName,
        displayName);
  }

  /** The name that was given to {@link #inCTest}; null for any other test. */
  public @Nullable String ctestName() {
    int at = uniqueId == null || !uniqueId.endsWith("]") ? -1 : uniqueId.lastIndexOf(CTEST_SEGMENT);
    if (uniqueId == null || at < 0) {
      return null;
    }
    String name = uniqueId.substring(at + CTEST_SEGMENT.length(), uniqueId.length() - 1);
    return URLDecoder.decode(name.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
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
