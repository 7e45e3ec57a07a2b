package dev.isorun.internal.fork.model;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells the invocations of a method apart by their display names. An index cannot do that, because
 * arguments that come from a {@code Set} are in another order in each JVM.
 */
public final class InvocationNames {
  /** The index as JUnit's and Spock's default names show it. */
  private static final Pattern INDEX = Pattern.compile("^\\[\\d+] ?|(?<=[\\[ ])#\\d+(?=]$)");

  /** What {@code Object.toString} and a lambda's class name hold that differs between JVMs. */
  private static final Pattern ADDRESS =
      Pattern.compile("(\\$\\d+)?(/(0x)?\\p{XDigit}+)?@\\p{XDigit}{5,8}\\b");

  private static final String NO_ADDRESS = "@?";

  private InvocationNames() {}

  /** The names of the enclosing invocations, if any, followed by this one's. */
  public static String of(@Nullable String enclosing, String displayName) {
    String own = INDEX.matcher(displayName).replaceAll("");
    own = own.indexOf('@') < 0 ? own : ADDRESS.matcher(own).replaceAll(NO_ADDRESS);
    return enclosing == null ? own : enclosing + " > " + own;
  }

  /** Whether two invocations with these names can be taken to have the same arguments. */
  public static boolean identifies(String names) {
    return !names.isEmpty() && !names.contains(NO_ADDRESS);
  }
}
