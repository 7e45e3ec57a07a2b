package dev.isorun.internal.fork.touch;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.SetupException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The runner's side of the file in which a fork's processes note what they touch. The library's
 * {@code log.c} has the layout. Not thread-safe.
 */
final class TouchLog implements AutoCloseable {
  /** How the names of the recorder's files begin, by which cloning knows their mappings. */
  static final String FILE_PREFIX = "isorun-touches-";

  private static final int SIZE = 16 << 20;
  private static final int FIRST_PROCESS = 12;
  private static final int ASKS_ALWAYS = 16;
  private static final int CLOSED = 17;
  private static final int CHANGED_OUTSIDE = 18;
  private static final int GIVEN_UP = 19;
  private static final int PATHS = 21;

  /** The room after the header that is on disk from the start. */
  private static final int FIRST_ROOM = 512;

  private static final int STATE = 4;
  private static final int KIND = 5;
  private static final int LEADING = 6;
  private static final int NAME = 7;
  private static final byte ASKING = 'a';
  private static final byte DONE = 'd';
  private static final byte REFUSED = 'r';

  private final RandomAccessFile file;

  /** By offset, the records that were not done when last read; null while half written. */
  private final Map<Integer, @Nullable LoggedTouch> open = new TreeMap<>();

  private int end;

  /**
   * @param paths as {@code log.c} lists them
   */
  TouchLog(Path path, List<String> paths) throws IOException {
    byte[] text = (String.join("\0", paths) + "\0\0").getBytes(NativeText.CHARSET);
    int first = aligned(PATHS + text.length);
    this.end = first;
    this.file = new RandomAccessFile(path.toFile(), "rw");
    try {
      file.write(buffer(first + FIRST_ROOM).putInt(8, first).put(PATHS, text).array());
      file.setLength(SIZE);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
  }

  private static int aligned(int size) {
    return (size + 3) & ~3;
  }

  void number(int fork, int oldest) {
    write(0, buffer(8).putInt(fork).putInt(oldest).array());
  }

  /** Whether any process has opened it. */
  boolean wasOpened() {
    return read(FIRST_PROCESS, 4).getInt() != 0;
  }

  boolean hasChangedOutside() {
    return read(CHANGED_OUTSIDE, 1).get() != 0;
  }

  boolean isGivenUp() {
    return read(GIVEN_UP, 1).get() != 0;
  }

  void askAlways() {
    write(ASKS_ALWAYS, (byte) 1);
  }

  /** Returns the touches that are new, and updates whether the earlier ones are asking. */
  List<LoggedTouch> readOn() {
    List<LoggedTouch> added = new ArrayList<>();
    for (int offset : List.copyOf(open.keySet())) {
      take(offset, read(offset, read(offset, 4).getInt()), 0, added);
    }
    for (int wanted = 1 << 13; ; wanted = 1 << 17) {
      ByteBuffer block = read(end, Math.min(wanted, SIZE - end));
      for (int at = 0; at + NAME < block.limit(); ) {
        int size = block.getInt(at);
        if (size <= NAME || size > 1 << 16) {
          return added;
        }
        if (at + size > block.limit()) {
          break;
        }
        take(end, block, at, added);
        at += aligned(size);
        end += aligned(size);
      }
    }
  }

  private void take(int offset, ByteBuffer block, int at, List<LoggedTouch> added) {
    byte state = block.get(at + STATE);
    LoggedTouch known = open.get(offset);
    if (known == null && state != 0 && block.get(at + KIND) != 0) {
      String name =
          new String(block.array(), at + NAME, block.getInt(at) - NAME - 1, NativeText.CHARSET);
      // A block is not copied in one step, so a part of the name may have been missed.
      if (name.indexOf(0) < 0) {
        Touch touch = new Touch(Touch.Kind.of((char) block.get(at + KIND)), name);
        known = new LoggedTouch(touch, block.get(at + LEADING) != 0, offset);
        added.add(known);
      }
    }
    if (known != null) {
      known.asking = state == ASKING;
    }
    if (known != null && (state == DONE || state == REFUSED)) {
      open.remove(offset);
    } else {
      open.put(offset, known);
    }
  }

  List<LoggedTouch> questions() {
    return open.values().stream().filter(Objects::nonNull).filter(logged -> logged.asking).toList();
  }

  void answer(LoggedTouch touch, boolean allowed) {
    touch.asking = false;
    touch.refused = !allowed;
    write(touch.offset + STATE, allowed ? DONE : REFUSED);
  }

  private ByteBuffer read(int offset, int length) {
    ByteBuffer bytes = buffer(length);
    try {
      file.seek(offset);
      file.readFully(bytes.array());
      return bytes;
    } catch (IOException e) {
      throw new SetupException("cannot read what a fork has touched: " + e.getMessage(), e);
    }
  }

  private void write(int offset, byte... bytes) {
    try {
      file.seek(offset);
      file.write(bytes);
      VarHandle.fullFence();
    } catch (IOException e) {
      throw new SetupException("cannot answer a fork: " + e.getMessage(), e);
    }
  }

  /** A process that lives on then notes nothing more, and waits for nothing. */
  @Override
  public void close() throws IOException {
    try (file) {
      write(CLOSED, (byte) 1);
    }
  }
}
