/** What forks touch, as the C library in {@code runner-core/clone/src/main/c/record} notes it. */
package dev.isorun.internal.fork.touch;
