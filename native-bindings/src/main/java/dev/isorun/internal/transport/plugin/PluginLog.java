package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The logger that plugins call. It prints to stderr what {@code NCCL_DEBUG} asks for, by default
 * the warnings, and keeps the last warning to explain a bare error code.
 */
final class PluginLog {
  /**
   * The C function is variadic. Its integer and pointer arguments arrive as fixed ones would, so
   * this declares eight and reads as many as the format names. Public because JNA reflects on it.
   */
  public interface Logger extends Callback {
    void log(
        int level,
        long flags,
        long file,
        int line,
        long format,
        long a,
        long b,
        long c,
        long d,
        long e,
        long f,
        long g,
        long h);
  }

  @CValue("NCCL_LOG_WARN")
  static final int WARN = 2;

  @CValue("NCCL_LOG_ABORT")
  static final int ABORT = 4;

  @CValue("NCCL_LOG_TRACE")
  static final int TRACE = 5;

  /** NCCL takes this from a plugin as it takes success. */
  private static final int IN_PROGRESS = 7;

  /** INFO includes level 4, which is ABORT in NCCL's headers and INFO in RCCL's. */
  private static final int HIGHEST_PRINTED =
      switch (System.getenv().getOrDefault("NCCL_DEBUG", "").toUpperCase(Locale.ROOT)) {
        case "NONE", "VERSION" -> 0;
        case "INFO", "ABORT" -> ABORT;
        case "TRACE" -> TRACE;
        default -> WARN;
      };

  private static final System.Logger LOG = System.getLogger("dev.isorun.transport");
  private static final Pattern CONVERSION = Pattern.compile("%([-+ #0-9.*]*)([hlzjtqL]*)(.)");
  private static final ThreadLocal<String> LAST_WARNING = ThreadLocal.withInitial(() -> "");

  /** A static field, because native code holds the only other reference. */
  private static final Logger LOGGER =
      (level, flags, file, line, format, a, b, c, d, e, f, g, h) -> {
        if (level == WARN) {
          LAST_WARNING.set(format(Block.string(format), a, b, c, d, e, f, g, h));
        }
        if (level <= HIGHEST_PRINTED) {
          System.err.println(
              (level == WARN ? "NCCL WARN " : level == TRACE ? "NCCL TRACE " : "NCCL INFO ")
                  + format(Block.string(format), a, b, c, d, e, f, g, h));
        }
        LOG.log(
            System.Logger.Level.DEBUG, () -> format(Block.string(format), a, b, c, d, e, f, g, h));
      };

  static final long ADDRESS = Pointer.nativeValue(CallbackReference.getFunctionPointer(LOGGER));

  private static final List<String> RESULTS =
      List.of(
          "success",
          "unhandled device error",
          "system error",
          "internal error",
          "invalid argument",
          "invalid usage",
          "remote error",
          "in progress",
          "timeout");

  private PluginLog() {}

  /** Throws unless a plugin's function returned success. */
  static void check(String plugin, String function, long result) {
    int code = (int) result;
    if (code != 0 && code != IN_PROGRESS) {
      String warning = LAST_WARNING.get();
      LAST_WARNING.remove();
      throw new TransportException(
          SYSTEM_ERROR,
          "%s: %s failed: %s (%d)%s"
              .formatted(
                  plugin,
                  function,
                  code > 0 && code < RESULTS.size() ? RESULTS.get(code) : "unknown error",
                  code,
                  warning.isEmpty() ? "" : ". Its last warning: " + warning));
    }
  }

  /** Fills in a printf format, up to the first conversion whose argument cannot be located. */
  static String format(String format, long... arguments) {
    StringBuilder text = new StringBuilder();
    Matcher conversion = CONVERSION.matcher(format);
    int next = 0;
    while (conversion.find()) {
      char kind = conversion.group(3).charAt(0);
      // A string with a precision need not end in a NUL.
      boolean unusual =
          conversion.group(1).contains("*") || kind == 's' && conversion.group(1).contains(".");
      if (kind == '%') {
        conversion.appendReplacement(text, "%");
      } else if (next == arguments.length || unusual || "diuxXpsc".indexOf(kind) < 0) {
        break;
      } else {
        boolean wide = kind == 'p' || conversion.group(2).matches("[lzjtq]+");
        conversion.appendReplacement(
            text, Matcher.quoteReplacement(convert(kind, wide, arguments[next++])));
      }
    }
    return conversion.appendTail(text).toString().strip();
  }

  private static String convert(char kind, boolean wide, long argument) {
    long unsigned = wide ? argument : argument & 0xffffffffL;
    return switch (kind) {
      case 's' -> Block.string(argument);
      case 'c' -> String.valueOf((char) (argument & 0xff));
      case 'd', 'i' -> String.valueOf(wide ? argument : (int) argument);
      case 'u' -> Long.toUnsignedString(unsigned);
      case 'p' -> "0x" + Long.toHexString(unsigned);
      default -> Long.toHexString(unsigned);
    };
  }
}
