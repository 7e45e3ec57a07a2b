/**
 * Collectives and network transports on native libraries: the whole exported API of the bindings.
 */
@NullMarked
package dev.isorun.transport;

import org.jspecify.annotations.NullMarked;
