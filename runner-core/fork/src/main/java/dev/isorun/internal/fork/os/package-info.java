/**
 * What differs between operating systems, behind {@link
 * dev.isorun.internal.fork.os.OperatingSystem}.
 */
@NullMarked
package dev.isorun.internal.fork.os;

import org.jspecify.annotations.NullMarked;
