package dev.isorun.internal.runner.faststart;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The union of lists that {@code -XX:DumpLoadedClassList} wrote, in a form that a dump can read.
 */
final class ClassList {
  private static final String CONSTANT_POOL = "@cp ";

  private final Set<String> classes = new LinkedHashSet<>();
  private final Set<String> directives = new LinkedHashSet<>();

  /** For each class, the constant pool entries to resolve ahead of time. */
  private final Map<String, Set<String>> resolved = new LinkedHashMap<>();

  /**
   * Adds a list, less the classes that no archive can hold, and returns how many classes were new.
   */
  int add(String text, Predicate<String> isInDirectory) {
    int before = classes.size();
    // A JVM that was killed leaves half a line.
    for (String line : text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
      if (line.startsWith("@")) {
        addDirective(line);
      } else if (!line.isEmpty() && !line.startsWith("#") && !line.contains(" source: ")) {
        String name = word(line, 0);
        if (!classes.contains(name) && !isGenerated(name) && !isInDirectory.test(name)) {
          classes.add(name);
        }
      }
    }
    return classes.size() - before;
  }

  private void addDirective(String line) {
    if (line.startsWith(CONSTANT_POOL)) {
      String name = word(line, CONSTANT_POOL.length());
      String indices = line.substring(CONSTANT_POOL.length() + name.length()).strip();
      Collections.addAll(
          resolved.computeIfAbsent(name, key -> new LinkedHashSet<>()), indices.split(" "));
    } else {
      directives.add(line);
    }
  }

  private static boolean isGenerated(String name) {
    return name.contains("/$Proxy") || name.contains("$MockitoMock$") || name.contains("$$");
  }

  private static String word(String line, int from) {
    int end = line.indexOf(' ', from);
    return line.substring(from, end < 0 ? line.length() : end);
  }

  int size() {
    return classes.size();
  }

  String text() {
    StringBuilder text = new StringBuilder();
    classes.forEach(name -> text.append(name).append('\n'));
    for (String directive : directives) {
      int subject = directive.indexOf(' ') + 1;
      if (!directive.startsWith("@lambda-proxy ") || classes.contains(word(directive, subject))) {
        text.append(directive).append('\n');
      }
    }
    resolved.forEach(
        (name, indices) -> {
          if (classes.contains(name)) {
            text.append(CONSTANT_POOL + name + " " + String.join(" ", indices) + "\n");
          }
        });
    return text.toString();
  }
}
