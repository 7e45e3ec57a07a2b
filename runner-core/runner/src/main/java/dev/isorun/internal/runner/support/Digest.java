package dev.isorun.internal.runner.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * A 64-bit cache key. Two checksums that the JVM computes natively stand in for a cryptographic
 * hash, whose provider takes longer to start than a small run spends hashing.
 */
public final class Digest {
  private final CRC32 low = new CRC32();
  private final CRC32C high = new CRC32C();

  /** A name that no other thread or process is using. Not a secret. */
  public static String unique() {
    return ProcessHandle.current().pid()
        + "-"
        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  public Digest add(byte[] bytes) {
    low.update(bytes);
    high.update(bytes);
    low.update(0);
    high.update(0);
    return this;
  }

  public Digest add(String text) {
    return add(text.getBytes(UTF_8));
  }

  public Digest addAll(Iterable<String> texts) {
    texts.forEach(this::add);
    return add("");
  }

  /** Adds a file's path, size and times of change, or that it is missing. */
  public Digest addStamp(Path file) {
    add(file.toString());
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return add(Long.toString(attributes.size()))
          .add(Long.toString(attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS)))
          .add(Long.toString(FileStamps.changeTime(file, attributes).to(TimeUnit.NANOSECONDS)));
    } catch (IOException e) {
      return add("missing");
    }
  }

  /** Adds a file's bytes, or that there is no such file. */
  public Digest addContent(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return add("missing");
    }
    try (InputStream in = Files.newInputStream(file)) {
      for (byte[] part = in.readNBytes(1 << 16); part.length > 0; part = in.readNBytes(1 << 16)) {
        add(part);
      }
    }
    return add("end of file");
  }

  /** Of a file's bytes alone. Unlike any other if it cannot be read. */
  public static String ofContent(Path file) {
    try {
      return new Digest().addContent(file).hex();
    } catch (IOException e) {
      return unique();
    }
  }

  /** Of the paths and the bytes of files. Unlike any other if one cannot be read. */
  public static String ofFiles(Iterable<Path> files) {
    try {
      Digest digest = new Digest();
      for (Path file : files) {
        digest.add(file.toString()).addContent(file);
      }
      return digest.hex();
    } catch (IOException e) {
      return unique();
    }
  }

  public long value() {
    return high.getValue() << 32 | low.getValue();
  }

  public String hex() {
    return HexFormat.of().toHexDigits(value());
  }
}
