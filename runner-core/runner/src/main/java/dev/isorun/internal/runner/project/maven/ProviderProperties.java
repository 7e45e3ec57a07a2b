package dev.isorun.internal.runner.project.maven;

import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.tool.SettingsTable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Judges the {@code properties} that a POM gives to Surefire's providers, by their table. */
final class ProviderProperties {
  /** The first release whose providers might read a property that the table lacks. */
  private static final String UNREAD_RELEASE = "3.7";

  private ProviderProperties() {}

  /** Those that isorun must not run with, each with the reason. */
  static Map<String, String> unsupported(Map<String, String> properties, Version surefire) {
    Map<String, String> unsupported = new LinkedHashMap<>();

    Map<String, SettingsTable.Row> rows = new SettingsTable("surefire-properties").rows();
    properties.forEach(
        (name, value) -> {
          SettingsTable.Row row =
              rows.entrySet().stream()
                  .filter(entry -> name.toLowerCase(Locale.ROOT).matches(entry.getKey()))
                  .map(Map.Entry::getValue)
                  .findFirst()
                  .orElse(null);
          if (row == null && !surefire.isBefore(UNREAD_RELEASE)) {
            unsupported.put(name, "this release of isorun does not know that provider property");
          } else if (row != null
              && row.treatment() == SettingsTable.Treatment.REFUSED
              && !value.strip().matches("(?i)false|[0.]*")) {
            unsupported.put(name, row.note());
          }
        });
    return unsupported;
  }
}
