package dev.isorun.internal.fork.base;

import java.util.regex.Pattern;

/** Tells which variables and properties have values that no report may show. */
public final class SecretNames {
  public static final String MASK = "***";

  private static final Pattern SECRET =
      Pattern.compile("(?i:token|secret|password|passwd|passphrase|(?:[_.-]|api)key$)|[a-z]Key$");

  private static final Pattern PROPERTY = Pattern.compile("(?<![^\\s=\"'])-D([^\\s=]+)=");

  private SecretNames() {}

  /** Whether a JVM argument sets a secret property, or holds another argument that does. */
  public static boolean inArgument(String arg) {
    return PROPERTY.matcher(arg).results().anyMatch(property -> includes(property.group(1)));
  }

  public static boolean includes(String name) {
    return SECRET.matcher(name).find();
  }
}
