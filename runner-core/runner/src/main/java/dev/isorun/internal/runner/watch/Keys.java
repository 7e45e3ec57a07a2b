package dev.isorun.internal.runner.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.base.ExternalCommand;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the keys of {@code isorun watch}. On a Unix terminal they need no Enter. */
public final class Keys implements AutoCloseable {
  public static final String HELP = "Enter: run again, a: all, f: failed, p: pattern, q: quit";

  /** A key, and for {@code p} the line after it. */
  public record Press(char key, String pattern) {}

  /** The terminal's settings as they were found; null without one. */
  private final @Nullable String settings;

  /**
   * @param prompt is run before a pattern is read
   * @param pressed is called on a thread of its own
   */
  public Keys(InputStream in, boolean isTerminal, Runnable prompt, Consumer<Press> pressed) {
    this.settings = isTerminal && new File("/dev/tty").exists() ? stty("-g") : null;
    readSingleKeys(true);
    Thread thread = new Thread(() -> read(in, prompt, pressed), "isorun-keys");
    thread.setDaemon(true);
    thread.start();
  }

  private static @Nullable String stty(String arguments) {
    ExternalCommand.Result result = ExternalCommand.ask("sh", "-c", "stty $0 </dev/tty", arguments);
    return result.exitCode() == 0 ? result.output().strip() : null;
  }

  private void readSingleKeys(boolean single) {
    if (settings != null) {
      stty(single ? "-icanon -echo min 1" : settings);
    }
  }

  private void read(InputStream in, Runnable prompt, Consumer<Press> pressed) {
    try {
      for (int key = in.read(); key >= 0; key = in.read()) {
        if (key == '\r') {
          continue;
        }
        String rest = "";
        if (key == 'p' && settings != null) {
          readSingleKeys(false);
          prompt.run();
          rest = restOfLine(in);
          readSingleKeys(true);
        } else if (key != '\n' && settings == null) {
          rest = restOfLine(in);
        }
        if ("afpq\n".indexOf(key) >= 0) {
          pressed.accept(new Press((char) key, rest.strip()));
        }
      }
    } catch (IOException e) {
      // As at the end of the input, saves go on starting rounds.
    }
  }

  /**
   * Byte by byte, since a reader asks how much is waiting, which not every kind of pipe can tell.
   */
  private static String restOfLine(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
      line.write(next);
    }
    return line.toString(UTF_8);
  }

  @Override
  public void close() {
    readSingleKeys(false);
  }
}
