package dev.isorun.internal.fork.os;

import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tightest limit on the number of threads, which Linux calls a limit on processes.
 *
 * @param setting where it comes from
 * @param most the threads that it allows
 * @param used those that counted against it when it was read
 */
public record ProcessLimit(String setting, long most, long used) {
  private static final Pattern REFUSAL =
      Pattern.compile(
          "unable to create (new )?native thread|pthread_create failed \\(EAGAIN\\)"
              + "|Cannot create [\\w ]*thread|error[=:] ?11\\b|[Cc]annot fork|fork: .*Resource temporarily");

  long room() {
    return Math.max(0, most - used);
  }

  /** How many more JVMs fit, each with its usual threads and those for its collector. */
  public int jvms() {
    return (int) (room() / (24 + Math.min(32, Runtime.getRuntime().availableProcessors()) * 2));
  }

  /** Whether all the room should go to tests, and none to templates or to building archives. */
  public boolean isTight() {
    return jvms() < 12;
  }

  /** The cause and the way out, if this output or message says that a thread was refused. */
  public static Optional<String> explain(@Nullable String text) {
    if (text == null || !REFUSAL.matcher(text).find()) {
      return Optional.empty();
    }
    return Optional.of(
        OperatingSystem.CURRENT
            .processLimit()
            .map(limit -> limit + " allows no more threads: raise it, or lower --jobs")
            .orElse(
                "the system allows no more threads: raise its limit on processes or memory, or lower --jobs"));
  }

  @Override
  public String toString() {
    return "the limit of " + most + " processes (" + setting + ")";
  }
}
