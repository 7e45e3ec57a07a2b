/** Discovers and runs TestNG tests within the suite that the build gives them. */
package dev.isorun.internal.worker.testng;
