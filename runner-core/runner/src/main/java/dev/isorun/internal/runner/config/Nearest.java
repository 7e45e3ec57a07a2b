package dev.isorun.internal.runner.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Helps with a misspelt name. */
public final class Nearest {
  private Nearest() {}

  /** Ends an error message: the known name that was probably meant, or else all of them. */
  public static String hint(String wrong, Collection<String> known) {
    String all = known.isEmpty() ? "none" : String.join(", ", new TreeSet<>(known));
    return of(wrong, known).map(name -> "did you mean '" + name + "'?").orElse("known: " + all);
  }

  /** The known name that was probably meant, if one is near enough and not the same. */
  public static Optional<String> of(String wrong, Collection<String> known) {
    return new TreeSet<>(known)
        .stream()
            .min(Comparator.comparingInt(name -> distance(wrong, name)))
            .filter(
                name ->
                    !name.equals(wrong) && distance(wrong, name) <= Math.max(2, name.length() / 3));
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
