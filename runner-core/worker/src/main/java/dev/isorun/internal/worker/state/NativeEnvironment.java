package dev.isorun.internal.worker.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The C library's environment variables. Native code and child processes see what {@code setenv}
 * has made of them, while {@code System.getenv} keeps the copy that it took on first use.
 */
final class NativeEnvironment {
  /** The memory that the C library has been pointed to, which must never be freed. */
  private static final List<ByteBuffer> IN_USE = new ArrayList<>();

  private final Memory memory;

  private NativeEnvironment(Memory memory) {
    this.memory = memory;
  }

  static List<Setting> list(Memory memory) {
    NativeEnvironment environment = new NativeEnvironment(memory);
    List<Setting> settings = new ArrayList<>();
    for (String name : environment.read().keySet()) {
      Slot slot = Slot.of(() -> environment.get(name), value -> environment.set(name, value));
      settings.add(new Setting("env:" + name, "native", Values.UNSET, slot));
    }
    return settings;
  }

  /** By the method that the JDK takes its copy with. Each char of a name is one byte. */
  private Map<String, byte[]> read() {
    byte[][] namesAndValues =
        (byte[][]) memory.call(Memory.jdkClass("java.lang.ProcessEnvironment"), "environ");
    Map<String, byte[]> variables = new LinkedHashMap<>();
    for (int i = 0; i < Objects.requireNonNull(namesAndValues).length; i += 2) {
      variables.putIfAbsent(new String(namesAndValues[i], ISO_8859_1), namesAndValues[i + 1]);
    }
    return variables;
  }

  private Object get(String name) {
    byte[] value = read().get(name);
    return value == null
        ? Values.UNSET
        : new Values.Copy(Values.text(new String(value, UTF_8), memory), value);
  }

  /** Points {@code environ} to a new list, as POSIX allows. */
  private void set(String name, @Nullable Object value) {
    Map<String, byte[]> variables = read();
    if (value instanceof Values.Copy) {
      variables.put(name, (byte[]) ((Values.Copy) value).elements);
    } else {
      variables.remove(name);
    }
    int pointerSize = (Integer) Objects.requireNonNull(memory.callUnsafe("addressSize"));
    long list = allocate(new byte[(variables.size() + 1) * pointerSize]);
    long next = list;
    for (Map.Entry<String, byte[]> variable : variables.entrySet()) {
      String entry = variable.getKey() + "=" + new String(variable.getValue(), ISO_8859_1) + "\0";
      memory.callUnsafe("putAddress", next, allocate(entry.getBytes(ISO_8859_1)));
      next += pointerSize;
    }
    memory.callUnsafe("putAddress", addressOfEnviron(), list);
  }

  private long allocate(byte[] contents) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(contents.length).put(contents);
    IN_USE.add(buffer);
    return (Long) Objects.requireNonNull(memory.read(buffer, "address"));
  }

  /** A look-up in the JDK's own libraries goes on to the C library that they are linked with. */
  private long addressOfEnviron() {
    Object address =
        System.getProperty("java.specification.version", "").matches("1\\.8|9|1[0-4]")
            ? memory.call(ClassLoader.class, "findNative", null, "environ")
            : memory.call(
                memory.call(
                    Memory.jdkClass("jdk.internal.loader.BootLoader"), "getNativeLibraries"),
                "find",
                "environ");
    if (address == null || address.equals(0L)) {
      throw new UnsupportedOperationException("the C library does not export environ");
    }
    return (Long) address;
  }
}
