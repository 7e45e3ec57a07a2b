package dev.isorun.internal.fork.process;

import java.io.InputStream;
import java.io.OutputStream;

/** A process that this JVM did not start, and so has no pipes to. Its output goes to files. */
public abstract class StreamlessProcess extends Process {
  @Override
  public final OutputStream getOutputStream() {
    return OutputStream.nullOutputStream();
  }

  @Override
  public final InputStream getInputStream() {
    return InputStream.nullInputStream();
  }

  @Override
  public final InputStream getErrorStream() {
    return InputStream.nullInputStream();
  }
}
