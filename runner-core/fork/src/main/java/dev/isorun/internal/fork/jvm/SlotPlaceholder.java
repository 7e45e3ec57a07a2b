package dev.isorun.internal.fork.jvm;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands, in a fork's settings, for the number of the slot that the fork will be admitted to. */
public final class SlotPlaceholder {
  public static final String TEXT = "${isorun.slot}";

  /** The variable that tells every fork its slot. */
  public static final String VARIABLE = "ISORUN_SLOT";

  private static final String SUREFIRE = "${surefire.forkNumber}";

  private SlotPlaceholder() {}

  public static boolean isIn(@Nullable String text) {
    return text != null && (text.contains(TEXT) || text.contains(SUREFIRE));
  }

  public static List<String> fill(List<String> texts, int slot) {
    return texts.stream().map(text -> fill(text, slot)).toList();
  }

  static String fill(String text, int slot) {
    String number = Integer.toString(slot);
    return text.replace(TEXT, number).replace(SUREFIRE, number);
  }
}
