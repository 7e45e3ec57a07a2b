package dev.isorun.internal.worker.state;

/** What a {@link StateProbe} is asked, as fields of its job, and the files that it answers in. */
public final class ProbeProtocol {
  /** The directory for the answers. A job without it has no probe. */
  public static final String DIRECTORY = "probe";

  /** The index of the first test that is watched rather than suspected. */
  public static final String SUBJECT = "subject";

  /** Repeated: the moments at which to write a snapshot, each to a file of its name. */
  public static final String SNAPSHOT = "snapshot";

  /** Repeated: the only classes that snapshots cover. Without any, they cover all. */
  public static final String ONLY_CLASS = "onlyClass";

  /** Repeated: the classes to initialize before any test. */
  public static final String INITIALIZE = "initialize";

  /** Repeated: the names to capture at {@link #START} and wind back at {@link #BEFORE}. */
  public static final String REWIND = "rewind";

  /** Repeated threes of a name, a path and a code, to be written at {@link #BEFORE}. */
  public static final String ASSIGN = "assign";

  /** The moment before the first test. */
  public static final String START = "start";

  /** The moment before the subject. */
  public static final String BEFORE = "before";

  /** The moment after the last test. */
  public static final String END = "end";

  /** The file that exists if all that was to be restored has been. */
  public static final String RESTORED = "restored";

  /** The file that says why the probe could not do its work. */
  public static final String PROBLEM = "problem";

  /**
   * A line of a snapshot: name, class, final, replaced (since the last snapshot, by another
   * object), and for each value its path, parent, text and code, all four as "value".
   */
  public static final String ROOT = "root";

  /** The code of a value in a place that cannot be assigned. */
  public static final String NO_SLOT = "";

  /** The code of a value that cannot be carried to another JVM. */
  public static final String NO_CODE = "-";

  private ProbeProtocol() {}
}
