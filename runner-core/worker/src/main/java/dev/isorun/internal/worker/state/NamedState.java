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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A copy of all the {@link Setting}s of the JVM. */
final class NamedState {
  /** Lists one kind of setting. */
  interface Source {
    /** Null while its library is not in use: asking would initialize it. */
    @Nullable List<Setting> list(Memory memory);
  }

  private final Memory memory;
  private final List<Source> sources = new ArrayList<>();
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private final Map<String, @Nullable Object> values = new HashMap<>();

  /** Covers only the kinds that {@code keys} can be of, or all kinds if it is null. */
  NamedState(@Nullable Collection<String> keys, Memory memory) {
    this.memory = memory;
    for (Source source : sourcesFor(keys)) {
      List<Setting> listed = list(source, memory);
      if (listed != null) {
        sources.add(source);
        for (Setting setting : listed) {
          settings.put(setting.key(), setting);
          values.put(setting.key(), setting.slot.get());
        }
      }
    }
  }

  private static List<Source> sourcesFor(@Nullable Collection<String> keys) {
    List<Source> sources = new ArrayList<>();
    Predicate<String> wanted =
        prefix -> keys == null || keys.stream().anyMatch(key -> key.startsWith(prefix));
    if (wanted.test("java.") || wanted.test("property:") || wanted.test("env:")) {
      sources.add(JvmSettings::list);
    }
    if (wanted.test("env:")) {
      sources.add(NativeEnvironment::list);
    }
    if (wanted.test(Registries.PROVIDERS)) {
      sources.add(Registries::providers);
    }
    if (wanted.test("mbean:")) {
      sources.add(Registries::managementBeans);
    }
    if (wanted.test("mock:")) {
      sources.add(Registries::staticMocks);
    }
    if (wanted.test("logger:")) {
      sources.addAll(
          Arrays.asList(Loggers::logback, Loggers::log4j2, Loggers::log4j1, Loggers::jul));
    }
    if (wanted.test("socket:")) {
      sources.add(Sockets::list);
    }
    if (wanted.test("thread:")) {
      sources.add(Threads::list);
    }
    return sources;
  }

  private static @Nullable List<Setting> list(Source source, Memory memory) {
    try {
      return source.list(memory);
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
            changes.add(
                new Change(
                    key, key, describe(setting, before, after), () -> setting.slot.set(before)));
          }
        });
    return changes;
  }

  private Message describe(Setting setting, @Nullable Object before, @Nullable Object after) {
    boolean isThread = setting.name.startsWith("thread:") && setting.part == null;
    String detail = setting.detail.get();
    return Change.describe(before, after, memory)
        .with("origin", isThread ? ProbeProtocol.Origin.THREAD : ProbeProtocol.Origin.NAMED)
        .with("root", setting.key())
        .with("name", setting.name)
        .with("path", setting.part)
        .with("detail", detail != null ? detail : addedAndRemoved(before, after));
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
