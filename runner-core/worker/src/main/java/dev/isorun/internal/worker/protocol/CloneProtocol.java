package dev.isorun.internal.worker.protocol;

/** What the runner and a worker agree on for cloning, in addition to {@code Protocol}. */
public final class CloneProtocol {
  /**
   * Request to warm up and freeze: socket, rounds, tuneCompiler, classList, mockito; engine, mocked
   * (a JDK type) and instrument (a class), each repeated. With learned, also load and injected
   * (classes), compile (pairs of a class and its methods) and jarsOnly.
   */
  public static final String TEMPLATE = "template";

  /**
   * What a clone writes to the file that its setup names as usedCode: class and injected (a class
   * that was added to the boot class path), each repeated; and if the setup has usedMethods,
   * methods, pairs of a class and its busy methods.
   */
  public static final String USED = "used";

  /** Request that a clone checks itself, and halts with {@link #CHECK_PASSED}. */
  public static final String CHECK = "check";

  public static final int CHECK_PASSED = 42;

  /**
   * Request to freeze as a trial of the JDK: socket, and variable, which differs in each clone. A
   * clone that is sent this too prints random numbers, and halts with {@link #CHECK_PASSED}.
   */
  public static final String TRIAL = "trial";

  /** Begins each line with such a number. */
  public static final String DRAWN = "drew from ";

  /**
   * Request, before one batch, to freeze after the set-up of its test: socket, scope ({@link
   * #CLASS}, {@link #CONTEXT} or {@link #CLASSES}), member (repeated: the unique id of one of those
   * classes), contextOf (a class whose Spring context to load first), application (whether the
   * set-up includes making an instance of the class, and the fork is to offer its JVM to the whole
   * class if it cannot freeze), spareInstance (whether each clone is to make an instance of its own
   * all the same), quickExit (whether the JVM is known to have no native agent), and forkProperty
   * (repeated: a system property for which each clone has its own value).
   */
  public static final String SHARE = "share";

  /** The set-up is that of one class, and clones run that class's tests. */
  public static final String CLASS = "class";

  /** The set-up is a Spring context alone, and clones run tests of any class that uses it. */
  public static final String CONTEXT = "context";

  /** The set-up is the Quarkus application of some classes, and clones run tests of any of them. */
  public static final String CLASSES = "classes";

  /** Event: a class's set-up has taken long enough to be worth sharing. */
  public static final String SLOW_SET_UP = "slowSetUp";

  /**
   * Request to group classes by Spring context: class (repeated). Each that Spring runs gets an
   * event of this type: class, supertype (repeated), plainInstances (whether nothing but the
   * constructor comes between the class's set-up and its context), and context, a number, unless
   * something may come before that context.
   */
  public static final String GROUP = "group";

  /**
   * The line with which a frozen process greets the runner. setUp marks a frozen set-up, and
   * heldPath says what has kept the name of its temporary directory. shelfLifeMs is how long its
   * clones can be taken for new.
   */
  public static final String FROZEN = "frozen";

  /** Event: the set-up cannot be copied. The runner answers as to an offer of a rerun. */
  public static final String OFFERS_CLASS = "offersClass";

  /**
   * Event: looking at the set-up has taken time that its test could notice, so this attempt runs no
   * test and has to be made again: application.
   */
  public static final String ABANDONS = "abandons";

  /** Event: what follows is isorun's own work, which does not count towards a test's timeout. */
  public static final String CLOCK_STOPPED = "clockStopped";

  /** Event: what follows is the project's, and has a whole timeout. */
  public static final String CLOCK_STARTED = "clockStarted";

  /** A file beside the socket. It holds the reason why the process did not freeze. */
  public static final String DECLINED_FILE = "declined";

  private CloneProtocol() {}
}
