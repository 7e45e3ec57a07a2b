/** Runs inside the user's Maven, and hands each test execution to isorun. */
package dev.isorun.internal.extension;
