package dev.isorun.internal.api;

import dev.isorun.api.TestConfig;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;

/** A test of {@link ForkingEngine}, or a container of some. */
final class ForkedNode extends AbstractTestDescriptor {
  /** What a fork selects it by; null for a class, and for a method that makes configs. */
  final @Nullable UniqueId inFork;

  final List<String> declarations;

  /** Set for a {@link TestConfig}. */
  TestConfig.@Nullable Body body;

  @Nullable String disabled;

  private final Type type;
  private final Set<TestTag> tags;
  private String reportingName;

  ForkedNode(
      UniqueId id,
      String name,
      @Nullable TestSource source,
      Set<TestTag> tags,
      Type type,
      @Nullable UniqueId inFork,
      List<String> declarations) {
    super(id, name, source);
    this.tags = tags;
    this.type = type;
    this.inFork = inFork;
    this.declarations = declarations;
    this.reportingName = name;
  }

  static ForkedNode container(
      UniqueId id, String name, @Nullable TestSource source, Set<TestTag> tags) {
    return new ForkedNode(id, name, source, tags, Type.CONTAINER, null, List.of());
  }

  /** Whether these declarations make a result for each cell of a matrix. */
  static boolean hasMatrix(List<String> declarations) {
    return IntStream.range(0, declarations.size())
        .anyMatch(i -> i % 2 == 0 && declarations.get(i).equals("axis"));
  }

  /** Sets the name that XML reports tell tests apart by. */
  ForkedNode reportedAs(String name) {
    reportingName = name;
    return this;
  }

  @Override
  public String getLegacyReportingName() {
    return reportingName;
  }

  @Override
  public Type getType() {
    return type;
  }

  @Override
  public Set<TestTag> getTags() {
    return tags;
  }

  @Override
  public boolean mayRegisterTests() {
    return inFork != null && type == Type.CONTAINER;
  }
}
