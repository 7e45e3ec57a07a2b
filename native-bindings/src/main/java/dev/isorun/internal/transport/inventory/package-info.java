/** What native software this machine has, for reports and for skipping tests. */
@NullMarked
package dev.isorun.internal.transport.inventory;

import org.jspecify.annotations.NullMarked;
