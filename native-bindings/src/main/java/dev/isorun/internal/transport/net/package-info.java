/** What both net transports share: argument checks, limits, and how long memory is kept. */
@NullMarked
package dev.isorun.internal.transport.net;

import org.jspecify.annotations.NullMarked;
