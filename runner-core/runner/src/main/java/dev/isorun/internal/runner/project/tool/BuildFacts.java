package dev.isorun.internal.runner.project.tool;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the Maven probe or the Gradle init script found out. Each line is a key and one or two
 * values, with tabs between them and backslash escapes in them. An empty line ends a section. The
 * format is this plain because it is read on every run, and written by code with no libraries.
 */
public final class BuildFacts {
  private final Map<String, List<String[]>> byKey = new HashMap<>();
  private final List<BuildFacts> sections = new ArrayList<>();

  private Collection<String> ignored = List.of();

  private BuildFacts() {}

  public static BuildFacts parse(String text) {
    BuildFacts all = new BuildFacts();
    BuildFacts section = null;
    for (String line : text.split("\n")) {
      String[] fields = line.split("\t", -1);
      if (fields.length < 2) {
        section = null;
        continue;
      }
      if (section == null) {
        section = new BuildFacts();
        all.sections.add(section);
      }
      for (int i = 1; i < fields.length; i++) {
        fields[i] = unescape(fields[i]);
      }
      all.add(fields);
      section.add(fields);
    }
    return all;
  }

  public static String line(String key, String... values) {
    StringBuilder line = new StringBuilder(key);
    for (String value : values) {
      line.append('\t');
      line.append(
          value
              .replace("\\", "\\\\")
              .replace("\t", "\\t")
              .replace("\n", "\\n")
              .replace("\r", "\\r"));
    }
    return line.append('\n').toString();
  }

  private static String unescape(String field) {
    return field.indexOf('\\') < 0 ? field : field.translateEscapes();
  }

  private void add(String[] fields) {
    byKey.computeIfAbsent(fields[0], key -> new ArrayList<>()).add(fields);
  }

  /** Sets these settings of the build aside, here and in each section. Returns this. */
  public BuildFacts ignoring(Collection<String> settings) {
    ignored = settings;
    sections.forEach(section -> section.ignoring(settings));
    return this;
  }

  /** The value of a setting that the user can set aside; empty if absent or set aside. */
  public String setting(String name) {
    return ignored.contains(name) ? "" : text(name);
  }

  /** The same for a count, which is then 0. */
  public int count(String name) {
    return setting(name).isEmpty() ? 0 : number(name);
  }

  /**
   * The settings that isorun must not run with, each with the reason: those that the facts call
   * {@code unsupported}, and the {@code changed} ones that this section of the table refuses.
   */
  public Map<String, String> unsupported(String section, Map<String, String> more) {
    Map<String, String> all = pairs("unsupported");
    if (has("changed")) {
      all.putAll(new SettingsTable(section).unsupported(texts("changed")));
    }
    all.putAll(more);
    all.keySet().removeAll(ignored);
    return all;
  }

  public Map<String, String> unsupported(String section) {
    return unsupported(section, Map.of());
  }

  /** The sections that describe a Surefire execution or a test task, in the build's order. */
  public List<BuildFacts> testSections() {
    List<BuildFacts> found = new ArrayList<>();
    for (BuildFacts section : sections) {
      if (section.has("tests")) {
        found.add(section);
      }
    }
    found.sort(Comparator.comparingInt(section -> section.number("position")));
    return found;
  }

  public boolean has(String key) {
    return byKey.containsKey(key);
  }

  /** The first value, or an empty string. */
  public String text(String key) {
    List<String[]> lines = byKey.get(key);
    return lines == null ? "" : lines.get(0)[1].strip();
  }

  /** The first value, or 0. */
  public int number(String key) {
    return has(key) ? Integer.parseInt(text(key)) : 0;
  }

  public Path path(String key) {
    return Path.of(text(key)).normalize();
  }

  public List<String> texts(String key) {
    List<String> values = new ArrayList<>();
    for (String[] fields : byKey.getOrDefault(key, List.of())) {
      values.add(fields[1]);
    }
    return values;
  }

  /** In order, each once. */
  public List<Path> paths(String key) {
    Set<Path> paths = new LinkedHashSet<>();
    for (String value : texts(key)) {
      paths.add(Path.of(value).normalize());
    }
    return new ArrayList<>(paths);
  }

  /** The second values of the lines whose first value is {@code name}. */
  public List<String> valuesOf(String key, String name) {
    return byKey.getOrDefault(key, List.of()).stream()
        .filter(fields -> fields.length > 2 && fields[1].equals(name))
        .map(fields -> fields[2])
        .toList();
  }

  public Map<String, String> pairs(String key) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String[] fields : byKey.getOrDefault(key, List.of())) {
      pairs.put(fields[1], fields.length > 2 ? fields[2] : "");
    }
    return pairs;
  }
}
