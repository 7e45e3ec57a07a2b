package dev.isorun.internal.runner.affected;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The hashes in records. */
final class Hashes {
  private static final int KEPT_BYTES = 12;

  private Hashes() {}

  /** For whatever may hold a secret. */
  static MessageDigest oneWay() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  static String text(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest(), 0, KEPT_BYTES);
  }

  static String oneWay(List<String> texts) {
    MessageDigest digest = oneWay();
    texts.forEach(text -> digest.update((text + "\0").getBytes(UTF_8)));
    return text(digest);
  }

  /** FNV-1a, by which the recorder's library finds a class's copy with probes. */
  static String ofClass(byte[] bytes) {
    long hash = 0xcbf29ce484222325L;
    for (byte next : bytes) {
      hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
    }
    return HexFormat.of().toHexDigits(hash);
  }
}
