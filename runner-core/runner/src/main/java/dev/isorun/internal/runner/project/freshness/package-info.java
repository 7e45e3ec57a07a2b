/** Keeps a build's last answer, and tells whether anything that it depends on has changed. */
@NullMarked
package dev.isorun.internal.runner.project.freshness;

import org.jspecify.annotations.NullMarked;
