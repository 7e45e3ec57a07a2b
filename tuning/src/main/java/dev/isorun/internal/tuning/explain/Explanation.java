package dev.isorun.internal.tuning.explain;

import dev.isorun.internal.tuning.ConfFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What RCCL decides, and why.
 *
 * @param decisions by message size, and then by name
 * @param sweep whether the sizes are to be shown as a table
 */
public record Explanation(
    Question question,
    SortedMap<Long, Map<String, Decision>> decisions,
    List<VariableNote> variables,
    boolean sweep) {
  /**
   * Explains one size, or with {@code sweep} that size and the powers of two from 1K up to it.
   *
   * @param files RCCL's config files, which add to the environment
   */
  public static Explanation of(
      Question question,
      long bytes,
      boolean sweep,
      Map<String, String> environment,
      List<Path> files) {
    Map<String, String> env = new TreeMap<>(environment);
    Map<String, String> origins = new HashMap<>();
    for (Path file : files) {
      ConfFiles.read(file)
          .forEach(
              (name, value) -> {
                if (env.putIfAbsent(name, value) == null) {
                  origins.put(name, file.toString());
                }
              });
    }
    SortedMap<Long, Map<String, Decision>> decisions = new TreeMap<>();
    for (long size : sweep ? Sizes.sweep(bytes) : List.of(bytes)) {
      decisions.put(size, Decisions.of(env, question, size));
    }
    VariableNotes notes = new VariableNotes(env, List.copyOf(decisions.values()));
    return new Explanation(
        question,
        decisions,
        env.entrySet().stream()
            .filter(entry -> VariableNotes.isRelevant(entry.getKey()))
            .map(entry -> notes.note(entry.getKey(), entry.getValue(), origins.get(entry.getKey())))
            .toList(),
        sweep);
  }

  long bytes() {
    return decisions.lastKey();
  }

  Map<String, Decision> atFullSize() {
    return Objects.requireNonNull(decisions.get(bytes()));
  }
}
