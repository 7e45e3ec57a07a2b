/**
 * What Maven and Gradle have in common: the request to a build tool, and the facts that it answers
 * with.
 */
@NullMarked
package dev.isorun.internal.runner.project.tool;

import org.jspecify.annotations.NullMarked;
