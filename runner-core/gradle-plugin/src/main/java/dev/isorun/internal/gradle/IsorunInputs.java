package dev.isorun.internal.gradle;

import dev.isorun.internal.embedded.IsorunProcess;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.gradle.api.Transformer;
import org.gradle.api.tasks.testing.Test;
import org.jspecify.annotations.Nullable;

/** An input of each task that stands for isorun itself and the files that it would read. */
final class IsorunInputs implements Transformer<String, String> {
  private final Test task;
  private final File root;
  private final Map<String, String> options;

  /** Gradle asks twice as it starts the task. */
  private transient @Nullable String key;

  IsorunInputs(Test task, Map<String, String> options) {
    this.task = task;
    this.root = task.getProject().getRootDir();
    this.options = options;
  }

  @Override
  public String transform(String unused) {
    if (key == null) {
      key = ask();
    }
    return key;
  }

  private String ask() {
    try (IsorunProcess isorun = new IsorunProcess(root)) {
      if (options.isEmpty() && !new File(root, "isorun.toml").exists()) {
        return isorun.release();
      }
      Message facts = new Message("facts");
      options.forEach((name, value) -> facts.withPair("option", name, value));
      return isorun.keyOfInputs(facts, task.getWorkingDir());
    } catch (IOException e) {
      // The task then runs, and says what is wrong.
      return UUID.randomUUID().toString();
    }
  }
}
