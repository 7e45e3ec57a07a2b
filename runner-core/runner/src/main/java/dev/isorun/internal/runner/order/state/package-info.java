/** Names the state that culprits leave behind, and confirms it by restoring it. */
@NullMarked
package dev.isorun.internal.runner.order.state;

import org.jspecify.annotations.NullMarked;
