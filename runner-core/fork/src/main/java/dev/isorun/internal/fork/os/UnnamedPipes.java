package dev.isorun.internal.fork.os;

import java.io.IOException;
import java.util.concurrent.Future;

/**
 * Output on Windows: straight to the logs, or through the JDK's own pipes where its end matters. On
 * Unix those would not do, since the JDK closes them as soon as the process itself has exited.
 */
public final class UnnamedPipes implements ForkOutput {
  @Override
  public OutputTargets open(ForkLogs files) {
    return OutputTargets.logsOf(files);
  }

  @Override
  public void redirect(ProcessBuilder builder, ForkLogs files) throws IOException {
    if (!files.endsWithOutput()) {
      ForkOutput.super.redirect(builder, files);
    }
  }

  @Override
  public Future<?> followToEnd(Process process, ForkLogs files) throws IOException {
    return PipeCopy.start(process.getInputStream(), process.getErrorStream(), files);
  }
}
