package dev.isorun.internal.tuning.explain;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An explanation as the maps, lists and plain values of {@code isorun tune --json}. */
public final class ExplanationJson {
  private ExplanationJson() {}

  public static Map<String, Object> of(Explanation explanation) {
    Question question = explanation.question();
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("schemaVersion", 1);
    json.put("arch", question.comm().arch());
    json.put("ranks", question.comm().ranks());
    json.put("nodes", question.comm().nodes());
    json.put("collective", question.collective().toString());
    json.put("type", question.type().toString());
    json.putAll(size(explanation.bytes(), explanation.atFullSize()));
    if (explanation.sweep()) {
      json.put(
          "sweep",
          explanation.decisions().entrySet().stream()
              .map(row -> size(row.getKey(), row.getValue()))
              .toList());
    }
    json.put("variables", explanation.variables().stream().map(ExplanationJson::variable).toList());
    return json;
  }

  private static Map<String, Object> size(long bytes, Map<String, Decision> decisions) {
    Map<String, Object> byName = new LinkedHashMap<>();
    decisions.forEach((name, decision) -> byName.put(name, decision(decision)));
    return new TreeMap<>(Map.of("bytes", bytes, "decisions", byName));
  }

  private static Map<String, @Nullable Object> decision(Decision decision) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put(
        "value", decision.value() instanceof Enum<?> name ? name.toString() : decision.value());
    json.put("source", decision.source().toString());
    json.put("variables", decision.variables());
    json.put("reason", decision.reason());
    return json;
  }

  private static Map<String, @Nullable Object> variable(VariableNote note) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("name", note.name());
    json.put("value", note.value());
    json.put("file", Objects.toString(note.file(), null));
    json.put("status", note.status().toString());
    json.put("note", note.note());
    return json;
  }
}
