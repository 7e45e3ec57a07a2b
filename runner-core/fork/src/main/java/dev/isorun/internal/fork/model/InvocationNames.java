package dev.isorun.internal.fork.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells the invocations of a method apart by their display names. An index cannot do that, because
 * arguments that come from a {@code Set} are in another order in each JVM.
 */
public final class InvocationNames {
  /** A number that is written like an index: {@code [2]}, {@code #2}, {@code 2:} or {@code 2)}. */
  private static final Pattern INDEX =
      Pattern.compile("^\\[\\d{1,9}] ?|(?<=[\\[#])\\d{1,9}\\b|\\b\\d{1,9}(?=:|[.)] | [-=]>? )");

  /** What {@code Object.toString} and a lambda's class name hold that differs between JVMs. */
  private static final Pattern ADDRESS =
      Pattern.compile("(\\$\\d+)?(/(0x)?\\p{XDigit}+)?@\\p{XDigit}{5,8}\\b");

  private static final String NO_ADDRESS = "@?";

  private InvocationNames() {}

  /** The names of the enclosing invocations, if any, followed by this one's. */
  public static String of(@Nullable String enclosing, String displayName, int index) {
    String own = withoutAddresses(withoutIndex(displayName, index));
    return enclosing == null ? own : enclosing + " > " + own;
  }

  /** A name as it is in every JVM. */
  public static String withoutAddresses(String name) {
    return name.indexOf('@') < 0 ? name : ADDRESS.matcher(name).replaceAll(NO_ADDRESS);
  }

  /** Jupiter's names count from 1, and JUnit 4's and Spock's from 0. */
  private static String withoutIndex(String name, int index) {
    for (Matcher number = INDEX.matcher(name); number.find(); ) {
      int value = Integer.parseInt(number.group().replaceAll("\\D", ""));
      if (value == index || value == index - 1) {
        return name.substring(0, number.start()) + name.substring(number.end());
      }
    }
    return name;
  }

  /** Whether two invocations with these names can be taken to have the same arguments. */
  public static boolean identifies(String names) {
    return !names.isEmpty() && !names.contains(NO_ADDRESS) && !names.matches("[\\w$]*\\[]|\\W+");
  }
}
