package dev.isorun.internal.worker.testng;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.testng.DependencyMap;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.TestNGException;

/** The test methods of one {@code <test>} that another has to follow. */
final class Dependencies {
  private final ITestNGMethod[] all;
  private final DependencyMap map;
  private final Map<String, String> groupsAfterGroups;

  Dependencies(ITestContext context) {
    this.all = context.getAllTestMethods();
    this.map = new DependencyMap(all);
    this.groupsAfterGroups = context.getCurrentXmlTest().getXmlDependencyGroups();
  }

  /** The direct ones. */
  List<ITestNGMethod> of(ITestNGMethod method) {
    List<String> groups = new ArrayList<>(Arrays.asList(method.getGroupsDependedUpon()));
    for (String own : method.getGroups()) {
      if (groupsAfterGroups.containsKey(own)) {
        Collections.addAll(groups, groupsAfterGroups.get(own).trim().split("\\s+"));
      }
    }
    List<ITestNGMethod> found = new ArrayList<>();
    for (String group : groups) {
      found.addAll(map.getMethodsThatBelongTo(group, method));
    }
    for (String name : method.getMethodsDependedUpon()) {
      found.addAll(named(name, method));
    }
    return found;
  }

  private List<ITestNGMethod> named(String name, ITestNGMethod dependent) {
    try {
      return Collections.singletonList(map.getMethodDependingOn(name, dependent));
    } catch (TestNGException notOneMethod) {
      // A regular expression, or a method that is known by the name of a supertype.
      return Arrays.stream(all)
          .filter(other -> other != dependent && isNamed(other, name))
          .collect(Collectors.toList());
    }
  }

  private static boolean isNamed(ITestNGMethod method, String name) {
    Pattern pattern = Pattern.compile(name.replace("$", "\\$"));
    for (Class<?> at = method.getTestClass().getRealClass(); at != null; at = at.getSuperclass()) {
      if (pattern.matcher(at.getName() + "." + method.getMethodName()).matches()) {
        return true;
      }
    }
    return false;
  }
}
