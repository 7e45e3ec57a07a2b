package dev.isorun.internal.runner.project.tool;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the Maven probe or the Gradle init script found out. Each section is one {@link Message}, on
 * a line of its own, and a key may occur in any number of them.
 */
public final class BuildFacts {
  public static final BuildFacts NONE = of();

  private final List<Message> sections;
  private final Collection<String> ignored;

  private BuildFacts(List<Message> sections, Collection<String> ignored) {
    this.sections = sections;
    this.ignored = ignored;
  }

  public static BuildFacts of(Message... sections) {
    return new BuildFacts(List.of(sections), List.of());
  }

  /** An empty section, to be filled. */
  public static Message section() {
    return new Message("facts");
  }

  /** The sections that a build has finished writing to this file. */
  public static BuildFacts read(Path file) {
    String text = BuildFiles.textOf(file);
    return parse(text.substring(0, text.lastIndexOf('\n') + 1));
  }

  private static BuildFacts parse(String lines) {
    return new BuildFacts(lines.lines().map(Message::decode).toList(), List.of());
  }

  /** What {@link #store} wrote; {@link #NONE} if the file is missing or damaged. */
  public static BuildFacts recall(Path file) {
    String[] sumAndLines = BuildFiles.textOf(file).split("\n", 2);
    return sumAndLines.length == 2 && sumAndLines[0].equals(new Digest().add(sumAndLines[1]).hex())
        ? parse(sumAndLines[1])
        : NONE;
  }

  /** Replaces the file in one step. */
  public void store(Path file) throws IOException {
    String lines = sections.stream().map(section -> section + "\n").collect(Collectors.joining());
    // Only its owner can read a temporary file, and a build's properties may hold secrets.
    Path next = Files.createTempFile(Files.createDirectories(file.getParent()), "facts", ".tmp");
    Files.writeString(next, new Digest().add(lines).hex() + "\n" + lines);
    FileTrees.replace(file, next);
  }

  public BuildFacts plus(Message section) {
    return new BuildFacts(Stream.concat(sections.stream(), Stream.of(section)).toList(), ignored);
  }

  /** The same facts, with these settings of the build set aside. */
  public BuildFacts ignoring(Collection<String> settings) {
    return new BuildFacts(sections, settings);
  }

  public boolean isEmpty() {
    return sections.isEmpty();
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

  /** The sections that describe a Surefire execution or a test task, in the build's order. */
  public List<BuildFacts> testSections() {
    return sectionsWith("tests").stream()
        .sorted(Comparator.comparingInt(section -> section.number("position")))
        .toList();
  }

  /** The sections that have this key, each by itself. */
  public List<BuildFacts> sectionsWith(String key) {
    return sections.stream()
        .map(section -> of(section).ignoring(ignored))
        .filter(section -> section.has(key))
        .toList();
  }

  public boolean has(String key) {
    return !texts(key).isEmpty();
  }

  /** The first value, or an empty string. */
  public String text(String key) {
    return texts(key).stream().findFirst().orElse("").strip();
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
    sections.forEach(section -> values.addAll(section.all(key)));
    return values;
  }

  /** In order, each once. */
  public List<Path> paths(String key) {
    return texts(key).stream()
        .map(value -> Path.of(value).normalize())
        .distinct()
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** The pairs under this key, in order. Several may have one name. */
  public List<Map.Entry<String, String>> entries(String key) {
    List<String> texts = texts(key);
    return IntStream.range(0, texts.size() / 2)
        .mapToObj(i -> Map.entry(texts.get(2 * i), texts.get(2 * i + 1)))
        .toList();
  }

  /** The same, with the last value of each name. */
  public Map<String, String> pairs(String key) {
    Map<String, String> pairs = new LinkedHashMap<>();
    sections.forEach(section -> pairs.putAll(section.pairs(key)));
    return pairs;
  }
}
