package dev.isorun.internal.runner.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Helps with a misspelt name. */
public final class Nearest {
  private Nearest() {}

  /** Ends an error message: the known name that was probably meant, or else all of them. */
  public static String hint(String wrong, Collection<String> known) {
    TreeSet<String> sorted = new TreeSet<>(known);
    return sorted.stream()
        .min(Comparator.comparingInt(name -> distance(wrong, name)))
        .filter(name -> distance(wrong, name) <= Math.max(2, name.length() / 3))
        .map(name -> "did you mean '" + name + "'?")
        .orElse("known: " + (sorted.isEmpty() ? "none" : String.join(", ", sorted)));
  }

  // Levenshtein's, ignoring case.
  private static int distance(String first, String second) {
    String a = first.toLowerCase(Locale.ROOT);
    String b = second.toLowerCase(Locale.ROOT);
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < b.length(); j++) {
        int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, 1 + Math.min(row[j], diagonal));
      }
    }
    return row[b.length()];
  }
}
