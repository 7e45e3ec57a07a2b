package dev.isorun.internal.worker.testng;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Partitions class names into groups that are linked, directly or through others. */
final class ClassLinks {
  private final Map<String, SortedSet<String>> groups = new HashMap<>();

  void link(String one, String other) {
    SortedSet<String> group = groupOf(one);
    if (!group.contains(other)) {
      for (String member : groupOf(other)) {
        group.add(member);
        groups.put(member, group);
      }
    }
  }

  SortedSet<String> groupOf(String name) {
    return groups.computeIfAbsent(name, key -> new TreeSet<>(Collections.singleton(key)));
  }
}
