package dev.isorun.internal.fork.touch;

/**
 * One thing that a fork has done.
 *
 * @param name an absolute path; a directory's path and a slash, for its list of names; a port, as
 *     {@code tcp:80}; a variable's name; or {@code -D} and a system property's
 */
public record Touch(Kind kind, String name) {
  /** Of a fork that has overflowed its log, or started a program that cannot be recorded. */
  public static final Touch EVERYTHING = new Touch(Kind.TREE, "");

  public static final String PROPERTY = "-D";

  /** In place of a setting's name, stands for all variables or all properties. */
  public static final String ALL = "*";

  /** Is read beside {@link #ALL} by code that sees all variables' values, and not just names. */
  public static final String ALL_VALUES = "=";

  /** In place of a setting's name, the JVM's arguments, which show the properties among them. */
  public static final String JVM_ARGUMENTS = "=arguments";

  /** In place of a setting's name, the classes that a template has loaded ahead of their use. */
  public static final String PRELOADED = "=classes";

  /** What was done. For files that includes attempts on one that is not there. */
  public enum Kind {
    /** It has learnt whether a file is there, and its attributes. */
    LOOKED('l'),
    READ('r'),
    LISTED('d'),
    APPENDED('a'),
    /** It has added a name to a directory, or removed one. */
    ENTRY('e'),
    /** Follows a change to a path at which nothing was. */
    CREATED('n'),
    /** It has written a file from its start, learning nothing about the old one. */
    OVERWRITTEN('o'),
    /** Any other change, whose effect depends on what was there. */
    CHANGED('w'),
    DELETED('x'),
    /** It has changed all paths beneath this one, as by renaming a directory. */
    TREE('t'),
    BOUND('b'),
    /** It has bound a port of the system's choice. */
    GIVEN('g'),
    /** It has connected to a server, unless a {@link #KNOCKED} follows. */
    CONNECTED('c'),
    /** It has found nobody at a port, or has sent a datagram there. */
    KNOCKED('k'),
    /** It has used something that the recorder cannot follow. The name says what. */
    UNSEEN('u'),
    /** Where it has bound a port of its choice, as {@code ::1:80}. */
    ADDRESS('A'),
    CHILD('p'),
    SETTING_READ('v'),
    SETTING_SET('s'),
    /**
     * A template has read it, or a file with this path, while warming up, which a fresh JVM would
     * not have done yet.
     */
    SETTING_CACHED('C'),
    /** A clone has set what its template had cached. */
    SETTING_LATE('L'),
    /** A native library that it had when it exited. */
    LOADED('y'),
    /** Its first process has exited in order, so that the log is complete. */
    EXITED('z'),
    /** With probes on: the JDK's class loader has opened this class file. */
    CLASS_DEFINED('D'),
    /** Spring has opened it, to read its declarations and annotations. */
    CLASS_SCANNED('S'),
    /** Anything else has opened it. */
    CLASS_READ('R'),
    /** A class's hash, a space, and 1 or 0 for each of its probes. An empty one comes last. */
    EXECUTED('M'),
    /** It has seen line numbers or the names of local variables. */
    SAW_LINES('T');

    private static final Kind[] VALUES = values();

    public final char letter;

    Kind(char letter) {
      this.letter = letter;
    }

    public static Kind of(char letter) {
      for (Kind kind : VALUES) {
        if (kind.letter == letter) {
          return kind;
        }
      }
      throw new IllegalArgumentException("no kind of touch has the letter " + letter);
    }

    /** Whether it concerns something outside the fork's own processes. */
    public boolean isShared() {
      return compareTo(KNOCKED) <= 0;
    }

    /** Whether another fork could tell. */
    public boolean isChange() {
      return compareTo(APPENDED) >= 0 && compareTo(CONNECTED) <= 0;
    }

    /** Whether it can change what a touch of the other kind finds or does. */
    private boolean disturbs(Kind other) {
      return switch (this) {
        case APPENDED -> other == READ;
        case OVERWRITTEN -> other == READ || other == LOOKED;
        case CREATED -> other == LOOKED;
        case ENTRY -> other == LISTED;
        case CHANGED, DELETED, TREE, BOUND -> other.isShared();
        case GIVEN -> other == CONNECTED || other == KNOCKED;
        case CONNECTED -> other == CONNECTED;
        default -> false;
      };
    }
  }

  /** Whether two forks that do these things must not overlap. */
  public boolean meets(Touch other) {
    return (covers(other.name) && kind.disturbs(other.kind))
        || (other.covers(name) && other.kind.disturbs(kind));
  }

  private boolean covers(String other) {
    return name.equals(other)
        || (kind == Kind.TREE && (name.isEmpty() || other.startsWith(name + "/")));
  }

  /** The kind's letter and the name, which {@link #parse} reads. */
  public String encode() {
    return kind.letter + name;
  }

  public static Touch parse(String text) {
    return new Touch(Kind.of(text.charAt(0)), text.substring(1));
  }
}
