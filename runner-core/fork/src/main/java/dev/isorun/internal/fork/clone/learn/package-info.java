/** Makes templates that have loaded and compiled the code which a project's forks use. */
@NullMarked
package dev.isorun.internal.fork.clone.learn;

import org.jspecify.annotations.NullMarked;
