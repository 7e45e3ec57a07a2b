/**
 * Reads a Gradle {@code Test} task and gives it results, for both the probe and the plugin. It is
 * compiled against one release of Gradle; what differs in others goes through {@link
 * dev.isorun.internal.gradle.task.Internals}.
 */
package dev.isorun.internal.gradle.task;
