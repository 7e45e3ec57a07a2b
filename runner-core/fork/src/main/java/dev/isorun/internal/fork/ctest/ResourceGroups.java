package dev.isorun.internal.fork.ctest;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A test's {@code RESOURCE_GROUPS}. Each share in each group is given a whole GPU. */
public record ResourceGroups(List<List<Share>> groups) {
  /** So many slots of one resource, under the project's name for its type. */
  public record Share(String type, int slots) {}

  public int gpus() {
    return groups.stream().mapToInt(List::size).sum();
  }

  /**
   * The variables that CTest gives a test as it starts it.
   *
   * @param gpus the ids of those that it holds
   */
  public Map<String, @Nullable String> variablesAtStart(List<String> gpus) {
    Map<String, @Nullable String> set = new TreeMap<>();
    set.put("CTEST_INTERACTIVE_DEBUG_MODE", "1");
    set.put("CTEST_RESOURCE_GROUP_COUNT", groups.isEmpty() ? null : "" + groups.size());
    int taken = 0;
    for (int group = 0; group < groups.size(); group++) {
      Map<String, String> byType = new TreeMap<>();
      for (Share share : groups.get(group)) {
        // Where the launcher provides the GPUs, the test sees just those.
        String id = taken < gpus.size() ? gpus.get(taken) : Integer.toString(taken);
        byType.merge(share.type(), "id:" + id + ",slots:" + share.slots(), (a, b) -> a + ";" + b);
        taken++;
      }
      String prefix = "CTEST_RESOURCE_GROUP_" + group;
      set.put(prefix, String.join(",", byType.keySet()));
      byType.forEach((type, ids) -> set.put(prefix + "_" + type.toUpperCase(Locale.ROOT), ids));
    }
    return set;
  }
}
