package dev.isorun.internal.runner.support;

import java.util.HexFormat;
import java.util.function.IntPredicate;

/** Writes the characters that a reader cannot take as Java escapes, so that they stay visible. */
public final class Escapes {
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private Escapes() {}

  /** Escapes lone surrogates, which UTF-8 cannot hold and strict JSON parsers refuse. */
  public static String wellFormed(String text) {
    return of(text, c -> false);
  }

  /** Escapes lone surrogates, and those other 16-bit characters that are {@code unfit}. */
  public static String of(String text, IntPredicate unfit) {
    StringBuilder out = null;
    int done = 0;
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (Character.isBmpCodePoint(c) && (Character.isSurrogate((char) c) || unfit.test(c))) {
        out = out == null ? new StringBuilder() : out;
        out.append(text, done, i).append("\\u").append(HEX.toHexDigits((char) c));
        done = i + 1;
      }
      i += Character.charCount(c);
    }
    return out == null ? text : out.append(text, done, text.length()).toString();
  }
}
