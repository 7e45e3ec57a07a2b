/** Runs inside the user's Maven: reports what Surefire would do, and keeps it from doing so. */
package dev.isorun.internal.probe;
