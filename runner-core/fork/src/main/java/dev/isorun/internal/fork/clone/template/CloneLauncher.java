package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.clone.plan.CannotClone;
import dev.isorun.internal.fork.clone.plan.CloneSupport;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.os.OutputTargets;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.JavaCommand;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts one worker as a clone of a template. */
public final class CloneLauncher {
  private CloneLauncher() {}

  /**
   * @param temporary its temporary directory, unless the JVM's options name one
   */
  public static ProcessTree launch(
      Template template, WorkerRequest request, ForkHost host, ForkFiles files, Path temporary)
      throws IOException, CannotClone {
    return launch(template, request, new Message(Protocol.SETUP), host, files, temporary);
  }

  /** The same, with the beginning of its setup message. */
  public static ProcessTree launch(
      Template template,
      WorkerRequest request,
      Message setup,
      ForkHost host,
      ForkFiles files,
      Path temporary)
      throws IOException, CannotClone {
    Jvm jvm = request.jvm();
    if (CloneSupport.property(jvm, "java.io.tmpdir") == null) {
      setup.with("temporary", temporary);
    }
    JavaCommand.writeRequest(request, setup, files, host.lifeline());
    String marker = host.control().newMarker();
    List<String> variables = new ArrayList<>();
    jvm.environment()
        .variables()
        .forEach(
            (name, value) -> {
              // A set-up has this fork's other variables already, and may have changed them.
              if (!template.greeting().flag("setUp") || name.equals(SlotPlaceholder.VARIABLE)) {
                variables.add(
                    value == null
                        ? name
                        : NativeText.check(name + "=" + value, "the variable " + name));
              }
            });
    variables.add(ProcessControl.MARKER + "=" + marker);
    boolean ownErrorFile = jvm.args().stream().anyMatch(arg -> arg.startsWith("-XX:ErrorFile="));
    String errorFile = ownErrorFile ? "" : files.crashLog().toString().replace("%", "%%");
    // The project's tests may have removed it; a fresh JVM's is made again too.
    jvm.environment().directory().toFile().mkdirs();
    OutputTargets targets = host.control().output().open(files);
    files.pointTemporaryAt(temporary);
    try {
      return host.control()
          .adopt(template.fork(files, targets, errorFile, variables), marker, files);
    } catch (CannotClone e) {
      // A clone that announced itself just as the wait ended must not run beside its replacement.
      if (Files.exists(files.stderr()) && Files.exists(files.stdout())) {
        host.control()
            .adopt(new CloneProcess(-1, files), marker, files)
            .members()
            .forEach(ProcessHandle::destroyForcibly);
      }
      throw e;
    }
  }
}
