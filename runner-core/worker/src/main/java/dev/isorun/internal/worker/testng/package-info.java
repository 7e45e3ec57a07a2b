/** Discovers and runs TestNG tests within the suite that the build gives them. */
@NullMarked
package dev.isorun.internal.worker.testng;

import org.jspecify.annotations.NullMarked;
