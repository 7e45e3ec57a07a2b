package dev.isorun.internal.worker.state;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An object that was reached from a static field, with its members as they were then. */
final class Node {
  /** Times, hash codes, random ids and the names of temporary files, which differ between JVMs. */
  private static final Pattern VOLATILE =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|@\\p{XDigit}{4,8}\\b|\\d{6,}");

  /** Null for a class, whose members are its static fields. */
  final @Nullable Node parent;

  final Object object;
  final Shape shape;
  final Shape.Members members;
  final int depth;

  private final @Nullable Object keyInParent;
  private @Nullable String path;

  Node(@Nullable Node parent, @Nullable Object keyInParent, Object object, Shape shape) {
    this.parent = parent;
    this.keyInParent = keyInParent;
    this.object = object;
    this.shape = shape;
    this.members = shape.read(object);
    this.depth = parent == null ? 0 : parent.depth + 1;
  }

  /** As in {@code com.example.Cache.ENTRIES["a"].owner}. */
  String path() {
    if (path == null) {
      path = parent == null ? ((Class<?>) object).getName() : parent.pathTo(keyInParent);
    }
    return path;
  }

  String pathTo(@Nullable Object member) {
    return path() + shape.step(member);
  }

  /** The form of a path that is the same in every JVM. */
  static String key(String path) {
    return path.indexOf('[') < 0 ? path : withoutRandomParts(path);
  }

  static String withoutRandomParts(String name) {
    return VOLATILE.matcher(name).replaceAll("#");
  }

  /** The class whose static field it was reached from. */
  Class<?> owner() {
    return parent == null ? (Class<?>) object : parent.owner();
  }

  /** The project's if any object on the way is, as a bean in a library's cache is. */
  ProbeProtocol.Origin origin() {
    if (parent == null) {
      return Scope.originOf((Class<?>) object);
    }
    return Collections.min(Arrays.asList(parent.origin(), Scope.originOf(object.getClass())));
  }

  /** The static field that a member was reached from. */
  Field root(@Nullable Object member) {
    return parent == null
        ? ((Memory.Accessor) Objects.requireNonNull(member)).field
        : parent.root(keyInParent);
  }
}
