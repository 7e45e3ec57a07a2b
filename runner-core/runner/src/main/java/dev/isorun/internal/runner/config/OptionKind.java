package dev.isorun.internal.runner.config;

/** What a command-line option takes, and so what its key in the config file may hold. */
public enum OptionKind {
  /** True or false. */
  FLAG,
  /** One string or number. */
  VALUE,
  /** One path, or {@code -} for standard output. */
  PATH,
  /** Any number of values. */
  LIST,
  /** Any number of paths; a string may hold several, as a class path does. */
  PATH_LIST
}
