package dev.isorun.internal.worker.protocol;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * What a worker and its parent agree on: the files in a fork's directory, and the types of {@link
 * Message} in them. Both sides always come from one build.
 */
public final class Protocol {
  /** A {@link #SETUP}, then one {@link #DISCOVER}, one {@link #MAIN} or any number of batches. */
  public static final String REQUEST_FILE = "request";

  /** Takes the place of the request of a {@link #STAND_BY} worker. */
  public static final String LATER_REQUEST_FILE = "later-request";

  /** Every event has {@code at}, in ms, and {@code out} and {@code err}, the output's lengths. */
  public static final String EVENTS_FILE = "events";

  public static final String STDOUT_FILE = "stdout.log";
  public static final String STDERR_FILE = "stderr.log";

  /** Stands before a log's name in the name of the pipe that leads to it, if there is one. */
  public static final String PIPE_TO = "-pipe-to-";

  /** Exists while the runner holds output that it has read from a pipe and not yet logged. */
  public static final String COPYING_FILE = "copying";

  /** The parent creates this to ask for a {@link #THREADS} event. */
  public static final String DUMP_FILE = "dump";

  /** The parent creates this to have the worker start no further test. */
  public static final String STOP_FILE = "stop";

  /** Where there is no SIGTERM, the parent creates this to have the JVM run its hooks and exit. */
  public static final String END_FILE = "end";

  /** The parent's answer to {@link #OFFERS_RERUN}: the batches to run next, or nothing. */
  public static final String RERUN_FILE = "rerun";

  /**
   * Request: property and parameter pairs, parent (a pid), lifeline, maxFailures; searchOrder for a
   * fresh JVM, and temporary (its directory) for a clone.
   */
  public static final String SETUP = "setup";

  /** Request: class, buildClass, tagExpression, includeEngine, excludeEngine, each repeated. */
  public static final String DISCOVER = "discover";

  /**
   * Request to load the classes in classList, and to wait for the end of the standard input. By
   * then there is a {@link #LATER_REQUEST_FILE}, unless the parent has died.
   */
  public static final String STAND_BY = "standBy";

  /** Request: class, arg. */
  public static final String MAIN = "main";

  /** Request to run a main class as one test: class, id, uid. */
  public static final String CALL = "call";

  /** Request for one execution: engine, class, uid, only (an id), each repeated; offerRerun. */
  public static final String BATCH = "batch";

  /**
   * Request, before one batch for each test, to keep their order: standalone, and what a state
   * probe is to do. Each batch also has test, id (with any indices) and joins (the one before).
   */
  public static final String ORDERED = "ordered";

  /** The JVM runs: pid, clone. */
  public static final String HELLO = "hello";

  /**
   * The parameters with which Jupiter may run a test that is switched off, or an extension for it.
   */
  public static final List<String> WAKE_IDLE_TESTS =
      Collections.unmodifiableList(
          Arrays.asList(
              "junit.jupiter.conditions.deactivate",
              "junit.jupiter.extensions.autodetection.enabled"));

  /** What discovery learned that forks need to know: parameter pairs. */
  public static final String PARAMETERS = "parameters";

  /**
   * Discovered: id, uid, class, method, name, legacyName, classDisplayName, excludedByName,
   * excludedByGroups, idle; tagMatch, own, reads, writes (repeated).
   */
  public static final String FOUND = "found";

  /**
   * A class is discovered: class, unit, together, concurrent, checkedAsWhole, stable, and for
   * TestNG suiteUnit; ending, suiteEnding, missing and intercepted (repeated).
   */
  public static final String SCANNED = "scanned";

  /** A class or a batch could not be loaded or discovered: class, message, trace. */
  public static final String BROKEN = "broken";

  /** The request was wrong by the user's fault: message. */
  public static final String REFUSED = "refused";

  /**
   * A test or container: uid, id, class, method, name, legacyName, classDisplayName, test,
   * unwanted.
   */
  public static final String STARTED = "started";

  /**
   * After its {@link #STARTED}: uid, status (passed, failed or skipped), message, trace, disabled,
   * and waited, in ms.
   */
  public static final String FINISHED = "finished";

  /** The batches are over and something failed. The worker waits for the {@link #RERUN_FILE}. */
  public static final String OFFERS_RERUN = "offersRerun";

  /** Someone called {@code System.exit}: trace. */
  public static final String EXITING = "exiting";

  /** A program's main method threw: message, trace. */
  public static final String THROWN = "thrown";

  /** The heap ran out: message and trace, where there was room for them. It has no stamps. */
  public static final String OUT_OF_MEMORY = "outOfMemory";

  /** A thread dump: trace, of the test's thread, and others. */
  public static final String THREADS = "threads";

  /** The work is over: early. */
  public static final String DONE = "done";

  /**
   * After {@link #DONE} and the shutdown hooks: thread pairs of a name and the uid that began it.
   */
  public static final String LEFT_THREADS = "leftThreads";

  private Protocol() {}
}
