package dev.isorun.internal.worker.testng;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.testng.IMethodSelector;
import org.testng.IMethodSelectorContext;
import org.testng.ITestNGMethod;
import org.testng.xml.XmlMethodSelector;

/**
 * Gives TestNG Surefire's selector for groups. TestNG loads a selector by name from the class path,
 * where Surefire's is not.
 */
public final class SurefireGroups implements IMethodSelector {
  private static final long serialVersionUID = 1;

  private static @Nullable IMethodSelector delegate;

  public SurefireGroups() {}

  /** The entry for a {@code <test>}, with the priority that Surefire gives it. */
  static XmlMethodSelector entryFor(IMethodSelector surefires) {
    delegate = surefires;
    XmlMethodSelector entry = new XmlMethodSelector();
    entry.setName(SurefireGroups.class.getName());
    entry.setPriority(9999);
    return entry;
  }

  @Override
  public boolean includeMethod(
      IMethodSelectorContext context, ITestNGMethod method, boolean isTest) {
    return Objects.requireNonNull(delegate).includeMethod(context, method, isTest);
  }

  @Override
  public void setTestMethods(List<ITestNGMethod> methods) {}
}
