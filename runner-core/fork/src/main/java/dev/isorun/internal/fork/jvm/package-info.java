/** Values that describe a JVM to start: its JDK, arguments, class path and environment. */
@NullMarked
package dev.isorun.internal.fork.jvm;

import org.jspecify.annotations.NullMarked;
