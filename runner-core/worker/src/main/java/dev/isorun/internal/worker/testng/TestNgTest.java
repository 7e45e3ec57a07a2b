package dev.isorun.internal.worker.testng;

import dev.isorun.internal.worker.support.Reflection;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.testng.ITestNGMethod;

/**
 * One test method, on one instance of its class, in one {@code <test>} of the suite. Its unique id
 * holds all of that, so a fork can run it without discovering it again.
 */
final class TestNgTest extends AbstractTestDescriptor {
  /** In place of the index of a {@code <test>}, for a class that the build's suite lacks. */
  static final int OUTSIDE_SUITE = -1;

  /** The segment type of a method that can be invoked several times. */
  private static final String REPEATED = "repeated";

  private static final Pattern FORM =
      Pattern.compile("(?s)(.*)\\((.*)\\)(?:@(-?\\d+)\\.(\\d+)\\.(\\d+))?");

  final String className;
  final int xmlTest;

  /** Set if another test of its class may run in its place. */
  TestNgEngine.@Nullable Chooser chooser;

  private final String position;
  private final int ordinal;
  private final Set<TestTag> tags = new LinkedHashSet<>();

  private TestNgTest(UniqueId id, String displayName, Matcher form) {
    super(id, displayName, MethodSource.from(classOf(id), form.group(1), form.group(2)));
    boolean placed = form.group(3) != null;
    this.className = classOf(id);
    this.xmlTest = placed ? Integer.parseInt(form.group(3)) : 0;
    this.ordinal = placed ? Integer.parseInt(form.group(5)) : 0;
    int instance = placed ? Integer.parseInt(form.group(4)) : 0;
    this.position =
        position(className, form.group(1) + "(" + form.group(2) + ")", xmlTest, instance);
  }

  static TestNgTest of(UniqueId id) {
    Matcher form = parse(id);
    return new TestNgTest(id, form.group(1), form);
  }

  /** {@code ordinal} counts from 1 among the tests of the same method, and is 0 for an only one. */
  static TestNgTest of(ITestNGMethod method, int xmlTest, int ordinal) {
    String place =
        xmlTest == 0 && ordinal == 0
            ? ""
            : "@" + xmlTest + "." + instanceOf(method) + "." + ordinal;
    UniqueId id =
        UniqueId.forEngine(TestNgEngine.ID)
            .append("class", classOf(method))
            .append(isRepeated(method) ? REPEATED : "method", signatureOf(method) + place);
    TestNgTest test = of(id);
    Arrays.stream(method.getGroups())
        .filter(TestTag::isValid)
        .forEach(group -> test.tags.add(TestTag.create(group)));
    return test;
  }

  int ordinal() {
    return ordinal;
  }

  private static Matcher parse(UniqueId id) {
    Matcher form = FORM.matcher(id.getSegments().get(2).getValue());
    if (!form.matches()) {
      throw new IllegalArgumentException("not the id of a TestNG method: " + id);
    }
    return form;
  }

  private static String classOf(UniqueId id) {
    return id.getSegments().get(1).getValue();
  }

  static String classOf(ITestNGMethod method) {
    return method.getTestClass().getRealClass().getName();
  }

  static String signatureOf(ITestNGMethod method) {
    return Arrays.stream(method.getConstructorOrMethod().getMethod().getParameterTypes())
        .map(Class::getName)
        .collect(Collectors.joining(",", method.getMethodName() + "(", ")"));
  }

  /** Equal for a test and for the method that TestNG makes of it in any JVM. */
  String position() {
    return position;
  }

  static String positionOf(ITestNGMethod method, int xmlTest) {
    return position(classOf(method), signatureOf(method), xmlTest, instanceOf(method));
  }

  private static String position(String className, String signature, int xmlTest, int instance) {
    return className + "#" + signature + "@" + xmlTest + "." + instance;
  }

  /** The place of the method's instance among those that factories returned. */
  static int instanceOf(ITestNGMethod method) {
    Object[] instances = method.getTestClass().getInstances(true);
    for (int i = 0; instances.length > 1 && i < instances.length; i++) {
      if (unwrap(instances[i]) == method.getInstance()) {
        return i;
      }
    }
    return 0;
  }

  /** TestNG 7 keeps an instance together with the parameters of its factory. */
  private static Object unwrap(Object instance) {
    try {
      return instance.getClass().getName().startsWith("org.testng.")
          ? unwrap(Reflection.call(instance, "getInstance"))
          : instance;
    } catch (ReflectiveOperationException e) {
      return instance;
    }
  }

  private static boolean isRepeated(ITestNGMethod method) {
    boolean hasData;
    Object retries;
    try {
      hasData = Boolean.TRUE.equals(ITestNGMethod.class.getMethod("isDataDriven").invoke(method));
      retries = ITestNGMethod.class.getMethod("getRetryAnalyzerClass").invoke(method);
    } catch (ReflectiveOperationException beforeTestNg7) {
      org.testng.annotations.Test own =
          method
              .getConstructorOrMethod()
              .getMethod()
              .getAnnotation(org.testng.annotations.Test.class);
      hasData =
          own == null
              ? method.getConstructorOrMethod().getParameterTypes().length > 0
              : !own.dataProvider().isEmpty();
      retries = method.getRetryAnalyzer();
    }
    return hasData
        || method.getInvocationCount() > 1
        || (retries != null && !retries.toString().endsWith(".DisabledRetryAnalyzer"));
  }

  @Override
  public Type getType() {
    return mayRegisterTests() ? Type.CONTAINER : Type.TEST;
  }

  @Override
  public boolean mayRegisterTests() {
    return getUniqueId().getSegments().get(2).getType().equals(REPEATED);
  }

  @Override
  public Set<TestTag> getTags() {
    return tags;
  }
}
