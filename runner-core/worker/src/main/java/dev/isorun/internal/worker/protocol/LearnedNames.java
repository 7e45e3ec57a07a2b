package dev.isorun.internal.worker.protocol;

/** The marks before a class's name in what clones report and templates are to load. */
public final class LearnedNames {
  /** The application's own loader is to load it. */
  public static final String OWN = "+";

  /** It is an annotation, and the JDK is to generate the class of its instances. */
  public static final String PROXY_OF = "@";

  private LearnedNames() {}

  /** The class's name, without any mark. */
  public static String classOf(String name) {
    return name.startsWith(OWN) || name.startsWith(PROXY_OF) ? name.substring(1) : name;
  }
}
