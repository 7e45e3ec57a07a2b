/** Lists the cases of a GoogleTest binary, runs some of them in one process, and judges each. */
@NullMarked
package dev.isorun.internal.fork.gtest;

import org.jspecify.annotations.NullMarked;
