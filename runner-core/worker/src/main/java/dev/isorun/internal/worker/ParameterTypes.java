package dev.isorun.internal.worker;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The types in an id: simple names, joined by commas. */
final class ParameterTypes {
  private static final String CODES = "ZBCSIJFD";
  private static final String[] PRIMITIVES = {
    "boolean", "byte", "char", "short", "int", "long", "float", "double"
  };

  private ParameterTypes() {}

  /**
   * Shortens JUnit's list of binary names. They stay qualified where an overload in the declaring
   * class or above it would get the same list.
   */
  static String of(String className, String methodName, @Nullable String binaryNames) {
    if (binaryNames == null || binaryNames.isEmpty()) {
      return "";
    }
    List<String> types = Arrays.asList(binaryNames.replace(" ", "").split(","));
    return join(types, !isAmbiguous(className, methodName, types));
  }

  private static boolean isAmbiguous(String className, String methodName, List<String> types) {
    try {
      Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
      for (; type != null; type = type.getSuperclass()) {
        for (Method method : type.getDeclaredMethods()) {
          if (method.getName().equals(methodName) && looksLike(method, types)) {
            return true;
          }
        }
      }
    } catch (ClassNotFoundException | LinkageError e) {
      // An inherited nested class goes by a name that no class has.
    }
    return false;
  }

  private static boolean looksLike(Method method, List<String> types) {
    List<String> own = new ArrayList<>();
    for (Class<?> parameter : method.getParameterTypes()) {
      own.add(parameter.getName());
    }
    return join(own, true).equals(join(types, true))
        && !join(own, false).equals(join(types, false));
  }

  private static String join(List<String> types, boolean simple) {
    StringBuilder joined = new StringBuilder();
    for (String type : types) {
      int dimensions = type.startsWith("[") ? type.lastIndexOf('[') + 1 : 0;
      String element = type.substring(dimensions);
      if (dimensions > 0) {
        element =
            element.endsWith(";")
                ? element.substring(1, element.length() - 1)
                : PRIMITIVES[CODES.indexOf(element)];
      }
      int start = simple ? Math.max(element.lastIndexOf('.'), element.lastIndexOf('$')) + 1 : 0;
      joined.append(joined.length() == 0 ? "" : ",").append(element, start, element.length());
      for (int i = 0; i < dimensions; i++) {
        joined.append("[]");
      }
    }
    return joined.toString();
  }
}
