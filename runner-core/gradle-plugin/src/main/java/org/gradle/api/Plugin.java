package org.gradle.api;

/**
 * Stands in for Gradle's interface at compile time, because Gradle's API is not in Maven Central.
 * It is left out of the jar.
 */
public interface Plugin<T> {
  void apply(T target);
}
