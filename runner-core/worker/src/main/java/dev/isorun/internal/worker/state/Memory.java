package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.support.Reflection;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Access to everything in the JVM. Fields are read and written through the JDK's own Unsafe, which
 * initializes no class and, unlike reflection, also reaches final fields and records.
 */
final class Memory {
  private static final boolean JAVA_8 = System.getProperty("java.version", "").startsWith("1.");

  private final Instrumentation instrumentation;
  private final Consumer<AccessibleObject> opener;
  private final Object unsafe;
  private final String referenceKind;
  private final Map<String, Method> unsafeMethods = new HashMap<>();
  private final Map<Class<?>, List<Accessor>> instanceFields = new HashMap<>();

  /** Reads and writes one field. The owner of a static field is ignored. */
  final class Accessor {
    final Field field;
    private final @Nullable Object staticBase;
    private final Object offset;
    private final String kind;
    private final Method getter;

    private Accessor(Field field) {
      boolean isStatic = Modifier.isStatic(field.getModifiers());
      String name = field.getType().getName();
      this.field = field;
      this.staticBase = isStatic ? ask("staticFieldBase", field) : null;
      this.offset = ask(isStatic ? "staticFieldOffset" : "objectFieldOffset", field);
      this.kind =
          field.getType().isPrimitive()
              ? Character.toUpperCase(name.charAt(0)) + name.substring(1)
              : referenceKind;
      this.getter = unsafeMethod("get" + kind, Object.class, long.class);
    }

    @Nullable Object get(Object owner) {
      return invoke(getter, unsafe, staticBase != null ? staticBase : owner, offset);
    }

    void set(Object owner, @Nullable Object value) {
      Class<?> type = field.getType();
      // Unsafe checks nothing, and a value from another JVM may be of another loader's class.
      if (!type.isPrimitive() && value != null && !type.isInstance(value)) {
        throw new IllegalArgumentException(field + " cannot hold a " + value.getClass());
      }
      Class<?> parameter = type.isPrimitive() ? type : Object.class;
      Method setter = unsafeMethod("put" + kind, Object.class, long.class, parameter);
      invoke(setter, unsafe, staticBase != null ? staticBase : owner, offset, value);
    }
  }

  Memory(Instrumentation instrumentation) throws ReflectiveOperationException {
    this.instrumentation = instrumentation;
    this.opener = JAVA_8 ? new Opener() : openerInOwnModule();
    Class<?> type = Class.forName(JAVA_8 ? "sun.misc.Unsafe" : "jdk.internal.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    open(instance, type);
    this.unsafe = instance.get(null);
    this.referenceKind = findMethod(type, "getReference", 2) != null ? "Reference" : "Object";
  }

  @SuppressWarnings("unchecked") // It is an Opener, though not this loader's.
  private static Consumer<AccessibleObject> openerInOwnModule()
      throws ReflectiveOperationException {
    URL jar = Opener.class.getProtectionDomain().getCodeSource().getLocation();
    Class<?> own = new URLClassLoader(new URL[] {jar}, null).loadClass(Opener.class.getName());
    return (Consumer<AccessibleObject>) own.getConstructor().newInstance();
  }

  /** Makes a member accessible, opening its package to the opener alone if need be. */
  private void open(AccessibleObject member, Class<?> owner) throws ReflectiveOperationException {
    try {
      opener.accept(member);
    } catch (RuntimeException closed) {
      Method getModule = Class.class.getMethod("getModule");
      Objects.requireNonNull(findMethod(Instrumentation.class, "redefineModule", 6))
          .invoke(
              instrumentation,
              getModule.invoke(owner),
              Collections.emptySet(),
              Collections.emptyMap(),
              Collections.singletonMap(
                  owner.getPackage().getName(),
                  Collections.singleton(getModule.invoke(opener.getClass()))),
              Collections.emptySet(),
              Collections.emptyMap());
      opener.accept(member);
    }
  }

  /** The loaded classes that {@code wanted} accepts, by name. The class path's win a tie. */
  Map<String, Class<?>> loadedClasses(Predicate<Class<?>> wanted) {
    Map<String, Class<?>> classes = new TreeMap<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (!type.isArray() && wanted.test(type)) {
        classes.merge(
            type.getName(),
            type,
            (first, later) ->
                later.getClassLoader() == ClassLoader.getSystemClassLoader() ? later : first);
      }
    }
    return classes;
  }

  Map<String, Class<?>> initializedClasses(Predicate<Class<?>> wanted) {
    return loadedClasses(type -> wanted.test(type) && isInitialized(type));
  }

  /** Null unless such a class has been initialized. */
  @Nullable Class<?> initializedClass(String name) {
    return initializedClasses(type -> type.getName().equals(name)).get(name);
  }

  boolean isInitialized(Class<?> type) {
    Method method = unsafeMethod("shouldBeInitialized", Class.class);
    return Boolean.FALSE.equals(invoke(method, unsafe, type));
  }

  List<Accessor> staticFields(Class<?> type) {
    return declaredFields(type, true);
  }

  /** Inherited ones too. */
  List<Accessor> instanceFields(Class<?> type) {
    List<Accessor> fields = instanceFields.get(type);
    if (fields == null) {
      fields = declaredFields(type, false);
      if (type.getSuperclass() != null) {
        fields.addAll(instanceFields(type.getSuperclass()));
      }
      instanceFields.put(type, fields);
    }
    return fields;
  }

  private List<Accessor> declaredFields(Class<?> type, boolean statics) {
    List<Accessor> fields = new ArrayList<>();
    try {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) == statics
            && !(statics && field.isSynthetic())) {
          fields.add(new Accessor(field));
        }
      }
    } catch (LinkageError | SecurityException e) {
      // The type of one of them cannot be loaded, so the class shows no fields.
    }
    return fields;
  }

  /** A field by name: a static one if {@code owner} is a class. Null if there is none. */
  @Nullable Slot slot(Object owner, String name) {
    for (Accessor accessor :
        owner instanceof Class
            ? staticFields((Class<?>) owner)
            : instanceFields(owner.getClass())) {
      if (accessor.field.getName().equals(name)) {
        return Slot.of(() -> accessor.get(owner), value -> accessor.set(owner, value));
      }
    }
    return null;
  }

  /** Follows fields by name. Null if one of them is missing or null. */
  @Nullable Object read(@Nullable Object owner, String... names) {
    Object value = owner;
    for (String name : names) {
      Slot slot = value == null ? null : slot(value, name);
      value = slot == null ? null : slot.get();
    }
    return value;
  }

  /** Sets a field by name, if this JDK has it. */
  void write(@Nullable Object owner, String name, @Nullable Object value) {
    Slot slot = owner == null ? null : slot(owner, name);
    if (slot != null) {
      slot.set(value);
    }
  }

  /** Calls the method of this name that accepts the arguments: a static one on a class. */
  @Nullable Object call(@Nullable Object target, String name, @Nullable Object... args) {
    Objects.requireNonNull(target, name);
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(name) && Reflection.accepts(method, args)) {
          try {
            open(method, owner);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
          return invoke(method, target, args);
        }
      }
    }
    throw new IllegalStateException(type.getName() + " has no method " + name);
  }

  @Nullable Object callUnsafe(String name, Object... args) {
    return call(unsafe, name, args);
  }

  /** Throws an unchecked exception if this JDK has no such class. */
  static Class<?> jdkClass(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static @Nullable Method findMethod(Class<?> type, String name, int parameters) {
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters) {
        return method;
      }
    }
    return null;
  }

  private Object ask(String name, Field field) {
    return Objects.requireNonNull(invoke(unsafeMethod(name, Field.class), unsafe, field));
  }

  /** By exact types, because JDK 8 has overloads that take the offset as an int. */
  private Method unsafeMethod(String name, Class<?>... parameters) {
    Method method = unsafeMethods.get(name);
    if (method == null) {
      try {
        method = unsafe.getClass().getMethod(name, parameters);
        open(method, unsafe.getClass());
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
      unsafeMethods.put(name, method);
    }
    return method;
  }

  private static @Nullable Object invoke(Method method, Object target, @Nullable Object... args) {
    try {
      return method.invoke(target, args);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
