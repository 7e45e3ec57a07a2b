/** Runs inside the user's Maven, and hands each test execution to isorun. */
@NullMarked
package dev.isorun.internal.extension;

import org.jspecify.annotations.NullMarked;
