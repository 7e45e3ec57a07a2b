package dev.isorun.internal.runner.support;

/** Messages for the person who runs the command. Any thread may call it. */
public interface Log {
  /** Something the user should know of. The same text is shown once per run. */
  void warn(String message);

  /** A step that takes a while, such as a build. Hidden by {@code -q}. */
  void info(String message);

  /** Detail that only {@code -v} shows. */
  void debug(String message);
}
