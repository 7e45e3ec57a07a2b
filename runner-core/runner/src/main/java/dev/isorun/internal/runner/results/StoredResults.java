package dev.isorun.internal.runner.results;

/** Results that keep a file open until they are closed. */
public interface StoredResults extends Results, AutoCloseable {
  @Override
  void close();
}
