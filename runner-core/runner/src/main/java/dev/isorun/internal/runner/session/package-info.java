/** What one invocation of isorun holds while it forks: its directories, and its forks' host. */
@NullMarked
package dev.isorun.internal.runner.session;

import org.jspecify.annotations.NullMarked;
