package dev.isorun.internal.runner.project.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The rows of {@code build-settings.txt} for one tool: what isorun does with each setting. */
public final class SettingsTable {
  /** The file explains these. */
  public enum Treatment {
    HONOURED,
    HARMLESS,
    REFUSED
  }

  /** {@code note} says how the setting is honoured, or why it is harmless or refused. */
  public record Row(Treatment treatment, String note) {}

  private final Map<String, Row> rows = new LinkedHashMap<>();

  /** {@code section} is a heading of the file, without its brackets. */
  public SettingsTable(String section) {
    String text;
    try (InputStream in = SettingsTable.class.getResourceAsStream("build-settings.txt")) {
      text = new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw IoErrors.cannot("read isorun's table of build settings", e);
    }
    boolean wanted = false;
    for (String line : text.lines().toList()) {
      if (line.startsWith("[")) {
        wanted = line.equals("[" + section + "]");
      } else if (wanted && !line.isBlank() && !line.startsWith("#")) {
        String[] columns = line.split(" +", 3);
        Treatment treatment = Treatment.valueOf(columns[1].toUpperCase(Locale.ROOT));
        rows.put(columns[0], new Row(treatment, columns[2]));
      }
    }
  }

  public Map<String, Row> rows() {
    return Collections.unmodifiableMap(rows);
  }

  /**
   * Those of a build's changed settings that isorun must not run with, each with the reason. One
   * that the table lacks comes from a newer release, and could do anything.
   */
  Map<String, String> unsupported(Collection<String> changed) {
    Map<String, String> unsupported = new LinkedHashMap<>();
    for (String setting : changed) {
      Row row = rows.get(setting);
      if (row == null) {
        unsupported.put(setting, "this release of isorun does not know that setting");
      } else if (row.treatment() == Treatment.REFUSED) {
        unsupported.put(setting, row.note());
      }
    }
    return unsupported;
  }
}
