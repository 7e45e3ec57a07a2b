package dev.isorun.internal.worker.testng;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.testng.CommandLineArgs;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ISuite;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.TestNGException;
import org.testng.TestRunner;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** One run of TestNG, set up as the build would, with a say in its classes and its methods. */
final class SuiteRun extends TestNG {
  /** Chooses the methods to run from those that TestNG and the user's interceptors left. */
  interface MethodChooser {
    List<IMethodInstance> choose(List<IMethodInstance> methods, int xmlTest, ITestContext context);
  }

  private final Map<XmlTest, Integer> indices = new IdentityHashMap<>();
  private final boolean outsideSuite;
  private Consumer<List<XmlSuite>> editor = suites -> {};

  /** A run of the suite files, or of one suite with the classes if there are no files. */
  SuiteRun(TestNgSettings settings, Collection<String> classes, boolean outsideSuite)
      throws ReflectiveOperationException {
    super(false);
    this.outsideSuite = outsideSuite;
    settings.configure(this);
    if (settings.suiteFiles().isEmpty() || outsideSuite) {
      setXmlSuites(new ArrayList<>(Collections.singletonList(settings.suiteOf(classes))));
    } else {
      setTestSuites(settings.suiteFiles());
    }
  }

  /** Widens the access, for {@link TestNgSettings}. */
  @Override
  public void configure(CommandLineArgs arguments) {
    super.configure(arguments);
  }

  /** The editor may change the suites after the user's listeners have. */
  void run(Consumer<List<XmlSuite>> editor, MethodChooser chooser) {
    this.editor = editor;
    IMethodInterceptor last =
        (methods, context) ->
            chooser.choose(methods, indexOf(context.getCurrentXmlTest()), context);
    addListener(
        (ITestNGListener)
            new TestListenerAdapter() {
              @Override
              public void onStart(ITestContext context) {
                // Only now, so that it follows the interceptors of the user.
                ((TestRunner) context).addListener((ITestNGListener) last);
              }
            });
    run();
  }

  /** The place of a {@code <test>} among all, whichever were removed since. */
  int indexOf(XmlTest test) {
    return outsideSuite ? TestNgTest.OUTSIDE_SUITE : indices.getOrDefault(test, 0);
  }

  @Override
  protected List<ISuite> runSuites() {
    for (XmlSuite suite : withChildren(m_suites)) {
      // One test at a time, so that output, a timeout and a crash belong to the right one.
      suite.setParallel(XmlSuite.ParallelMode.NONE);
      for (XmlTest test : suite.getTests()) {
        if (isJunit(test)) {
          throw new TestNGException(
              "<test name=\""
                  + test.getName()
                  + "\" junit=\"true\"> is not supported: run its classes as JUnit tests, outside the suite file");
        }
        test.setParallel(XmlSuite.ParallelMode.NONE);
        indices.put(test, indices.size());
        listPackages(suite, test);
      }
      suite.setXmlPackages(new ArrayList<>());
    }
    setSuiteThreadPoolSize(1);
    editor.accept(m_suites);
    return m_suites.isEmpty() ? new ArrayList<>() : super.runSuites();
  }

  private static boolean isJunit(XmlTest test) {
    try {
      return test.isJUnit();
    } catch (NoSuchMethodError releaseWithoutJunit) {
      return false;
    }
  }

  /** Replaces packages by their classes, so that single classes can be removed. */
  private static void listPackages(XmlSuite suite, XmlTest test) {
    List<XmlClass> classes = new ArrayList<>(test.getXmlClasses());
    for (List<XmlPackage> packages : Arrays.asList(suite.getXmlPackages(), test.getXmlPackages())) {
      packages.forEach(listed -> classes.addAll(listed.getXmlClasses()));
    }
    test.setXmlClasses(classes);
    test.setXmlPackages(new ArrayList<>());
  }

  /** In the order that TestNG runs them: a suite's children come before it. */
  static List<XmlSuite> withChildren(List<XmlSuite> suites) {
    List<XmlSuite> all = new ArrayList<>();
    for (XmlSuite suite : suites) {
      all.addAll(withChildren(suite.getChildSuites()));
      all.add(suite);
    }
    return all;
  }
}
