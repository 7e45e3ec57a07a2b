package dev.isorun.internal.worker.state;

/**
 * What a {@link StateProbe} is asked, as fields of its job, and the messages that it answers with.
 *
 * <p>A probe acts at three moments: at the start, just before the first suspect; before the
 * subject; and at the end. A key names one value in the same way in every JVM.
 */
public final class ProbeProtocol {
  /** Where a value lives, from the likeliest cause to the least likely. */
  public enum Origin {
    /** A setting or a resource with a name of its own, such as a logger's level. */
    NAMED,
    THREAD,
    /** Beneath a static field of a class that was loaded from a directory. */
    PROJECT,
    LIBRARY,
    JDK,
    FILE
  }

  /** The file for the answers. A job without it has no probe. */
  public static final String ANSWERS = "probe";

  /** The jar whose manifest names {@link Agent}. */
  public static final String AGENT = "agent";

  /** The index of the first suspect. */
  public static final String SUSPECTS = "suspects";

  /** The index of the first test that is watched rather than suspected. */
  public static final String SUBJECT = "subject";

  /** Repeated: the classes to initialize before any test. */
  public static final String INITIALIZE = "initialize";

  /** Asks for a {@link #CHANGE} for each named setting that the suspects change. */
  public static final String LIST_NAMED = "listNamed";

  /** Asks for the same beneath static fields. */
  public static final String LIST_FIELDS = "listFields";

  /** Asks for the same of files. */
  public static final String LIST_FILES = "listFiles";

  /** Repeated: the directories whose files are isorun's own. */
  public static final String IGNORED = "ignored";

  /** Asks for {@link #CLASSES} at each moment. */
  public static final String LIST_CLASSES = "listClasses";

  /** Asks for {@link #PROPERTIES} at the end. */
  public static final String LIST_PROPERTIES = "listProperties";

  /**
   * Repeated: keys at and beneath which each {@link #VALUE} is wanted, at the first two moments.
   */
  public static final String DUMP = "dump";

  /** Repeated: the keys of changes, or of their containers, to undo before the subject. */
  public static final String UNDO = "undo";

  /** Pairs of a key and the code of a value to put there before the subject. */
  public static final String ASSIGN = "assign";

  /** Assigning this code removes an entry. */
  public static final String ABSENT = Values.Missing.class.getName() + ":ABSENT";

  /** Assigning this code writes what the same key led to at the start, in whatever object. */
  public static final String EARLIER = "earlier";

  /** Repeated: classes that are {@link #FAILED} if a suspect has made their initializer fail. */
  public static final String MUST_INITIALIZE = "mustInitialize";

  /** The key of a value for which {@link #CHANGED_AT} and {@link #RESETS} are wanted. */
  public static final String WATCH = "watch";

  /** The directory of the classes that call {@link LineWatch}, each under its binary name. */
  public static final String MARKED_CLASSES = "markedClasses";

  /** Repeated: further classes whose static methods may reset the watched value. */
  public static final String HELPER = "helper";

  /** Asks for a {@link #CHANGE} for each class that the suspects redefine. */
  public static final String LIST_REDEFINED = "listRedefined";

  /** Adds to {@link #LIST_NAMED} each log handler that has kept a standard stream. */
  public static final String LIST_STREAMS = "listStreams";

  /** The names of methods and tests that sound as if they put state back. */
  public static final String RESET_NAMES =
      "(?i).*(reset|clear|restore|clean|teardown|unset|unregister|deregister|reload|reinit).*";

  /** Without a probe: how many identity hash codes to draw before the first test. */
  public static final String SKIP_HASHES = "skipHashes";

  /**
   * Answer: key, unit, origin, root, name, path, before, after, detail; beneath a static field also
   * owner, holder, holderPath and object; in a container also sizeBefore and sizeAfter.
   */
  public static final String CHANGE = "change";

  /** Answer: moment, key, parent, entry, text, code, and where it is, as for a change. */
  public static final String VALUE = "value";

  /** Answer: moment, and name for each class that is initialized. */
  public static final String CLASSES = "classes";

  /** Answer: property pairs. */
  public static final String PROPERTIES = "properties";

  /** Answer: name, of a class whose initializer has failed. */
  public static final String FAILED = "failed";

  /** Answer: changed, and line if a marked class did it. */
  public static final String CHANGED_AT = "changedAt";

  /** Answer: method pairs, of a call that may reset the watched value and its class#method. */
  public static final String RESETS = "resets";

  /** Answer: key, of a value that could not be put back. */
  public static final String NOT_RESTORED = "notRestored";

  /** Answer: text, why the probe could not do its work. */
  public static final String PROBLEM = "problem";

  /** The moments. */
  public static final String START = "start";

  public static final String BEFORE = "before";
  public static final String END = "end";

  private ProbeProtocol() {}
}
