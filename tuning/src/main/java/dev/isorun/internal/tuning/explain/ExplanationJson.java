package dev.isorun.internal.tuning.explain;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** An explanation as the document of {@code isorun tune --json}. Enums go by their toString. */
public final class ExplanationJson {
  private ExplanationJson() {}

  public static Map<String, Object> of(Explanation explanation) {
    Question question = explanation.question();
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("schemaVersion", 1);
    json.put("arch", question.comm().arch());
    json.put("ranks", question.comm().ranks());
    json.put("nodes", question.comm().nodes());
    json.put("collective", question.collective());
    json.put("type", question.type());
    json.putAll(size(explanation.bytes(), explanation.atFullSize()));
    if (explanation.sweep()) {
      json.put(
          "sweep",
          explanation.decisions().entrySet().stream()
              .map(row -> size(row.getKey(), row.getValue()))
              .toList());
    }
    json.put("variables", explanation.variables());
    return json;
  }

  private static Map<String, Object> size(long bytes, Map<String, Decision> decisions) {

    return new TreeMap<>(Map.of("bytes", bytes, "decisions", decisions));
  }
}
