package dev.isorun.internal.worker.junit4;

import java.lang.reflect.Type;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.runner.Description;
import org.junit.runner.Runner;

/** One node of a JUnit 4 runner's tree of descriptions. */
final class Junit4Descriptor extends AbstractTestDescriptor {
  private final Description description;
  private final Runner runner;

  private Junit4Descriptor(UniqueId id, TestSource source, Description description, Runner runner) {
    super(id, nameOf(description), source);
    this.description = description;
    this.runner = runner;
    int index = 0;
    for (Description child : description.getChildren()) {
      String method = child.getMethodName();
      TestSource childSource =
          method == null
              ? ClassSource.from(child.getClassName())
              : MethodSource.from(child.getClassName(), method.replaceFirst("(?s)[\\[(].*", ""));
      addChild(new Junit4Descriptor(id.append("test", "" + index++), childSource, child, runner));
    }
  }

  static Junit4Descriptor ofClass(UniqueId engine, Class<?> type, Runner runner) {
    UniqueId id = engine.append("class", type.getName());
    return new Junit4Descriptor(id, ClassSource.from(type), runner.getDescription(), runner);
  }

  private static String nameOf(Description description) {
    String method = description.getMethodName();
    return method == null ? description.getDisplayName() : method;
  }

  /** Public, and named as in the Vintage engine, because the build's filters ask both for it. */
  public Description getDescription() {
    return description;
  }

  Runner runner() {
    return runner;
  }

  @Override
  public Type getType() {
    return description.isTest() && description.getMethodName() != null ? Type.TEST : Type.CONTAINER;
  }
}
