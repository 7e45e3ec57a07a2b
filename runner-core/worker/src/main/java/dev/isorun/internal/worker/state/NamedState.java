package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.security.Provider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A copy of all the {@link Setting}s of the JVM. */
final class NamedState {
  /** The kinds of setting. */
  private static final List<Source> SOURCES =
      Arrays.asList(
          new Source(JvmSettings::list, "java.", "property:", "env:"),
          new Source(NativeEnvironment::list, "env:"),
          new Source(Registries::providers, Registries.PROVIDERS),
          new Source(Registries::managementBeans, "mbean:"),
          new Source(Registries::staticMocks, "mock:"),
          new Source(Loggers::logback, "logger:"),
          new Source(Loggers::log4j2, "logger:"),
          new Source(Loggers::log4j1, "logger:"),
          new Source(Loggers::jul, "logger:"),
          new Source(Sockets::list, "socket:"),
          new Source(Threads::list, "thread:"));

  /** One kind of setting, and how the keys of that kind begin. */
  private static final class Source {
    /** Gives null while its library is not in use: asking would initialize it. */
    private final Function<Memory, @Nullable List<Setting>> lister;

    private final String[] prefixes;

    Source(Function<Memory, @Nullable List<Setting>> lister, String... prefixes) {
      this.lister = lister;
      this.prefixes = prefixes;
    }

    boolean covers(String key) {
      return Arrays.stream(prefixes).anyMatch(key::startsWith);
    }
  }

  private final Memory memory;
  private final List<Source> sources = new ArrayList<>();
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private final Map<String, @Nullable Object> values = new HashMap<>();

  /** Covers only the kinds that {@code keys} can be of, or all kinds if it is null. */
  NamedState(@Nullable Collection<String> keys, Memory memory) {
    this.memory = memory;
    for (Source source : SOURCES) {
      boolean wanted = keys == null || keys.stream().anyMatch(source::covers);
      List<Setting> listed = wanted ? list(source, memory) : null;
      if (listed != null) {
        sources.add(source);
        for (Setting setting : listed) {
          settings.put(setting.key(), setting);
          values.put(setting.key(), setting.slot.get());
        }
      }
    }
  }

  private static @Nullable List<Setting> list(Source source, Memory memory) {
    try {
      return source.lister.apply(memory);
    } catch (RuntimeException | LinkageError unknownVersion) {
      // The comparison of static fields still covers a library whose API is not as expected.
      return null;
    }
  }

  /** The settings of all loggers. */
  static Collection<Setting> loggers(Memory memory) {
    return new NamedState(Collections.singleton("logger:"), memory).settings.values();
  }

  /** The value that the setting with this key has now. Null if there is no such setting. */
  static @Nullable Object read(String key, Memory memory) {
    NamedState state = new NamedState(Collections.singleton(key), memory);
    Setting setting = state.settings.get(key);
    Object value = state.values.get(key);
    return setting == null || Values.same(value, setting.initial) ? null : value;
  }

  /** What differs now from when the copy was made. */
  List<Change> changes() {
    Map<String, Setting> all = new LinkedHashMap<>(settings);
    for (Source source : sources) {
      List<Setting> listed = list(source, memory);
      if (listed != null) {
        listed.forEach(setting -> all.put(setting.key(), setting));
      }
    }
    List<Change> changes = new ArrayList<>();
    all.forEach(
        (key, setting) -> {
          Object before = values.containsKey(key) ? values.get(key) : setting.initial;
          Object after = setting.slot.get();
          if (!Values.same(before, after)) {
            changes.add(change(setting, before, after));
          }
        });
    return changes;
  }

  private Change change(Setting setting, @Nullable Object before, @Nullable Object after) {
    boolean isThread = setting.name.startsWith("thread:") && setting.part == null;
    String detail = setting.detail.get();
    Message described =
        Change.describe(before, after, memory)
            .with("path", setting.part)
            .with("detail", detail != null ? detail : addedAndRemoved(before, after));
    ProbeProtocol.Origin origin =
        isThread ? ProbeProtocol.Origin.THREAD : ProbeProtocol.Origin.NAMED;
    return Change.named(
        origin, setting.key(), setting.name, described, () -> setting.slot.set(before));
  }

  /** A value that lists objects, such as a logger's appenders. */
  static Values.Copy listOf(Object[] elements, Memory memory) {
    return new Values.Copy(texts(elements, new Object[0], memory).toString(), elements);
  }

  static Object[] elementsOf(@Nullable Object value) {
    Object elements = value instanceof Values.Copy ? ((Values.Copy) value).elements : null;
    return elements instanceof Object[] ? (Object[]) elements : new Object[0];
  }

  /** A long list is cut short when it is printed, so the difference is given separately. */
  private @Nullable String addedAndRemoved(@Nullable Object before, @Nullable Object after) {
    if (elementsOf(before).length < 2 && elementsOf(after).length < 2) {
      return null;
    }
    List<String> parts = new ArrayList<>();
    texts(elementsOf(after), elementsOf(before), memory)
        .forEach(text -> parts.add("added " + text));
    texts(elementsOf(before), elementsOf(after), memory)
        .forEach(text -> parts.add("removed " + text));
    return parts.isEmpty() ? "reordered" : String.join(", ", parts);
  }

  private static List<String> texts(Object[] elements, Object[] except, Memory memory) {
    List<String> texts = new ArrayList<>();
    for (Object element : elements) {
      if (Arrays.stream(except).noneMatch(other -> other == element)) {
        texts.add(
            element instanceof Provider
                ? String.valueOf(memory.read(element, "name"))
                : Values.text(element, memory));
      }
    }
    return texts;
  }
}
