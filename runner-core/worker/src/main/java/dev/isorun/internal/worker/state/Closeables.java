package dev.isorun.internal.worker.state;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.Reader;
import java.io.Writer;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketOptions;
import java.nio.channels.Channel;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.nio.charset.CharsetEncoder;
import java.nio.file.FileSystem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Scanner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether one of the JDK's streams, channels or sockets is open. Closing one changes several
 * objects and gives up a file descriptor, so reopening it takes copies of them all.
 */
final class Closeables {
  /** Part of a key, and left out of the path that is shown. */
  static final String STEP = ".(open)";

  private static final Object OPEN = new Values.Copy("open", new int[] {0});
  private static final Object CLOSED = new Values.Copy("closed", new int[] {1});

  /** Others, such as a zip file or a selector, also free native memory or unwrapped descriptors. */
  private static final Class<?>[] REOPENABLE = {
    InputStream.class,
    OutputStream.class,
    Reader.class,
    Writer.class,
    RandomAccessFile.class,
    Scanner.class,
    Socket.class,
    ServerSocket.class,
    DatagramSocket.class,
    AbstractInterruptibleChannel.class
  };

  private final Memory memory;

  /** For each object that was kept, the writes that put it back. */
  private final Map<Object, List<Runnable>> kept = new IdentityHashMap<>();

  Closeables(Memory memory) {
    this.memory = memory;
  }

  static boolean covers(Object object) {
    return object instanceof Closeable
        && Scope.isJdk(object.getClass())
        && !(object instanceof ClassLoader);
  }

  Object stateOf(Object object) {
    return partsOf(object).stream().anyMatch(this::isClosed) ? CLOSED : OPEN;
  }

  /** The object, and the streams, encoders and descriptors that it wraps. */
  private List<Object> partsOf(Object object) {
    List<Object> parts = new ArrayList<>();
    parts.add(object);
    for (int i = 0; i < parts.size(); i++) {
      for (Memory.Accessor field : memory.instanceFields(parts.get(i).getClass())) {
        Object inner = field.get(parts.get(i));
        boolean isPart =
            inner instanceof FileDescriptor
                || inner instanceof SocketOptions
                || inner instanceof CharsetEncoder
                || (inner != null && covers(inner));
        if (isPart && parts.stream().noneMatch(known -> known == inner)) {
          parts.add(inner);
        }
      }
    }
    return parts;
  }

  private boolean isClosed(Object part) {
    if (part instanceof Channel) {
      return !((Channel) part).isOpen();
    } else if (part instanceof Selector) {
      return !((Selector) part).isOpen();
    } else if (part instanceof FileSystem) {
      return !((FileSystem) part).isOpen();
    } else if (part instanceof Socket) {
      return ((Socket) part).isClosed();
    }
    // Streams have no method that tells. Each sets a flag, or drops what it wraps.
    boolean drops = part.getClass().getName().matches("java\\.io\\.(Buffered|Print|Pushback).*");
    for (Memory.Accessor field : memory.instanceFields(part.getClass())) {
      String name = field.field.getName();
      Object value = field.get(part);
      if ((name.matches("closed|closeRequested") && Boolean.TRUE.equals(value))
          || (name.equals("isOpen") && Boolean.FALSE.equals(value))
          || (drops && name.matches("in|out") && value == null)) {
        return true;
      }
    }
    return false;
  }

  /** Call while it is open, and only if it is to be reopened: the other end sees no close. */
  void keep(Object object) {
    if (kept.containsKey(object)
        || Stream.of(REOPENABLE).noneMatch(type -> type.isInstance(object))) {
      return;
    }
    List<Runnable> writes = new ArrayList<>();
    Map<Object, Object> duplicates = new HashMap<>();
    for (Object part : partsOf(object)) {
      for (Memory.Accessor field : memory.instanceFields(part.getClass())) {
        Object value = field.get(part);
        boolean isOpenDescriptor =
            field.field.getName().matches("fd|fdVal")
                && value instanceof Integer
                && (Integer) value >= 0;
        Object copy = isOpenDescriptor ? duplicates.computeIfAbsent(value, this::duplicate) : value;
        writes.add(() -> field.set(part, copy));
      }
    }
    kept.put(object, writes);
  }

  private @Nullable Object duplicate(Object descriptor) {
    return memory.call(Memory.jdkClass("sun.nio.fs.UnixNativeDispatcher"), "dup", descriptor);
  }

  void reopen(Object object) {
    Objects.requireNonNull(kept.get(object), "it cannot be reopened").forEach(Runnable::run);
  }
}
