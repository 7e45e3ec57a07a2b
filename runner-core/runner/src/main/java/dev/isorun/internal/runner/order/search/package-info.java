/** The search for culprits, as pure logic over trials that someone else runs. */
@NullMarked
package dev.isorun.internal.runner.order.search;

import org.jspecify.annotations.NullMarked;
