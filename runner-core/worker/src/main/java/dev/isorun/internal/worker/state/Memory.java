package dev.isorun.internal.worker.state;

import java.lang.instrument.Instrumentation;
import java.lang.ref.Reference;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes any field through the JDK's own Unsafe, which initializes no class and, unlike
 * reflection, also reaches final fields, records and the JDK's modules.
 */
final class Memory {
  /** The value of a thread local that this thread has never set or read. */
  static final Object UNSET = new Object();

  private final Object unsafe;
  private final Consumer<AccessibleObject> opener;
  private final Map<String, Method> methods = new HashMap<>();
  private final Map<Class<?>, List<Field>> instanceFields = new HashMap<>();
  private final Map<Field, Long> offsets = new HashMap<>();

  Memory(Instrumentation instrumentation) throws ReflectiveOperationException {
    boolean java8 = Object.class.getResource("Module.class") == null;
    this.opener = java8 ? new Opener() : openInternals(instrumentation);
    Class<?> type = Class.forName(java8 ? "sun.misc.Unsafe" : "jdk.internal.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    opener.accept(instance);
    this.unsafe = instance.get(null);
    for (Method method : type.getMethods()) {
      methods.put(method.getName() + "/" + method.getParameterCount(), method);
    }
  }

  @SuppressWarnings("unchecked") // It is an Opener, though not this loader's.
  private static Consumer<AccessibleObject> openInternals(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    URL jar = Opener.class.getProtectionDomain().getCodeSource().getLocation();
    Class<?> own = new URLClassLoader(new URL[] {jar}, null).loadClass(Opener.class.getName());
    Method getModule = Class.class.getMethod("getModule");
    Instrumentation.class
        .getMethod(
            "redefineModule",
            getModule.getReturnType(),
            Set.class,
            Map.class,
            Map.class,
            Set.class,
            Map.class)
        .invoke(
            instrumentation,
            getModule.invoke(Object.class),
            Collections.emptySet(),
            Collections.emptyMap(),
            Collections.singletonMap(
                "jdk.internal.misc", Collections.singleton(getModule.invoke(own))),
            Collections.emptySet(),
            Collections.emptyMap());
    return (Consumer<AccessibleObject>) own.getConstructor().newInstance();
  }

  boolean isInitialized(Class<?> type) {
    return Boolean.FALSE.equals(call("shouldBeInitialized", type));
  }

  /** Empty if the type of one of them cannot be loaded. */
  static List<Field> declaredFields(Class<?> type) {
    try {
      return Arrays.asList(type.getDeclaredFields());
    } catch (LinkageError | SecurityException e) {
      return Collections.emptyList();
    }
  }

  /** Inherited ones too. */
  List<Field> instanceFields(Class<?> type) {
    List<Field> fields = instanceFields.get(type);
    if (fields == null) {
      fields = new ArrayList<>();
      for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
        for (Field field : declaredFields(owner)) {
          if (!Modifier.isStatic(field.getModifiers())) {
            fields.add(field);
          }
        }
      }
      instanceFields.put(type, fields);
    }
    return fields;
  }

  /** {@code owner} is null for a static field. */
  Slot slot(@Nullable Object owner, Field field) {
    Object base = owner != null ? owner : Objects.requireNonNull(call("staticFieldBase", field));
    String locate = owner != null ? "objectFieldOffset" : "staticFieldOffset";
    Long offset = offsets.computeIfAbsent(field, key -> (Long) call(locate, key));
    Class<?> type = field.getType();
    String reference = methods.containsKey("getReference/2") ? "Reference" : "Object";
    String name = type.getName();
    String kind =
        type.isPrimitive() ? Character.toUpperCase(name.charAt(0)) + name.substring(1) : reference;
    return Slot.of(
        () -> call("get" + kind, base, offset),
        value -> {
          // Unsafe checks nothing, and a value from another JVM may be of another loader's class.
          if (!type.isPrimitive() && value != null && !type.isInstance(value)) {
            throw new IllegalArgumentException(field + " cannot hold a " + value.getClass());
          }
          call("put" + kind, base, offset, value);
        });
  }

  /** Null if there is no such field. */
  @Nullable Object read(Object owner, String name) {
    for (Field field : instanceFields(owner.getClass())) {
      if (field.getName().equals(name) && Values.isJdk(field.getDeclaringClass())) {
        return slot(owner, field).get();
      }
    }
    return null;
  }

  /** The current thread's value, or {@link #UNSET}. Reading never calls {@code initialValue}. */
  @SuppressWarnings("unchecked") // It only gets back what it held.
  Slot slot(ThreadLocal<?> local) {
    return Slot.of(
        () -> valueOf(local),
        value -> {
          if (value == UNSET) {
            local.remove();
          } else {
            ((ThreadLocal<@Nullable Object>) local).set(value);
          }
        });
  }

  private @Nullable Object valueOf(ThreadLocal<?> local) {
    String name =
        local instanceof InheritableThreadLocal ? "inheritableThreadLocals" : "threadLocals";
    Object map = read(Thread.currentThread(), name);
    Object[] table = map == null ? null : (Object[]) read(map, "table");
    for (Object entry : table == null ? new Object[0] : table) {
      if (entry != null && ((Reference<?>) entry).get() == local) {
        return read(entry, "value");
      }
    }
    return UNSET;
  }

  private @Nullable Object call(String name, @Nullable Object... args) {
    Method method = Objects.requireNonNull(methods.get(name + "/" + args.length), name);
    try {
      try {
        return method.invoke(unsafe, args);
      } catch (IllegalAccessException firstUse) {
        opener.accept(method);
        return method.invoke(unsafe, args);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
