package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.os.ProcessLimit;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps the number, the threads and the memory of a run's templates within bounds. Thread-safe. */
public final class TemplatePool {
  private static final int LEAST_CAPACITY = 6;

  private final ForkHost host;
  private final Consumer<String> debug;
  private final List<Template> templates = new ArrayList<>();
  private final Set<Template> admitted = new HashSet<>();
  private final Optional<ProcessLimit> limit = OperatingSystem.CURRENT.processLimit();
  private int capacity = LEAST_CAPACITY;
  private long budget;
  private int names;
  private boolean closed;

  public TemplatePool(ForkHost host, Consumer<String> debug) {
    this.host = host;
    this.debug = debug;
  }

  /**
   * Makes room for a set-up for each job, the next one, and the two warm templates beneath them.
   */
  public synchronized void sizeFor(int jobs) {
    capacity = Math.max(capacity, jobs + 3);
  }

  /** Why there should be no templates: their parked threads would be lacking to the tests. */
  public Optional<String> objection() {
    return limit
        .filter(ProcessLimit::isTight)
        .map(tight -> tight + " leaves no room for templates");
  }

  /** As with memory, templates may take a quarter of what there is. */
  private int fitting() {
    return limit.map(known -> Math.max(1, known.jvms() / 4)).orElse(Integer.MAX_VALUE);
  }

  /** A template whose process has yet to be started. */
  public synchronized Template open(String description) throws IOException, CannotClone {
    if (closed) {
      throw new CannotClone("the run has ended");
    }
    Template template = new Template(description, host, "t" + ++names);
    templates.add(template);
    return template;
  }

  /** A quarter of the machine's memory, or of the container's. The first call takes a while. */
  synchronized long budget() {
    if (budget == 0) {
      budget =
          ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
                  .getTotalMemorySize()
              / 4;
    }
    return budget;
  }

  /**
   * Counts a template that has frozen, and ends the idle ones that were used longest ago until all
   * fit. Those with running clones stay, and there are no more of them than jobs.
   *
   * @throws CannotClone if it is too large even alone
   */
  public synchronized void admit(Template frozen) throws CannotClone {
    if (frozen.bytes() > budget()) {
      throw new CannotClone(
          "a template would take %d MB, and templates may take %d MB, a quarter of the memory"
              .formatted(frozen.bytes() >> 20, budget() >> 20));
    }
    admitted.removeIf(template -> !template.isUsable());
    templates.removeIf(template -> !template.isUsable() && template.isIdle());
    List<Template> idle =
        admitted.stream()
            .filter(template -> template.isIdle() && template.hasCloned())
            .sorted(Comparator.comparingLong(Template::usedAt))
            .toList();
    admitted.add(frozen);
    for (Template oldest : idle) {
      if (admitted.size() <= Math.min(capacity, fitting())
          && admitted.stream().mapToLong(Template::bytes).sum() <= budget()) {
        break;
      }
      debug.accept("cloning: ending the template for " + oldest + " to make room");
      admitted.remove(oldest);
      oldest.retire();
    }
  }

  public synchronized void close() {
    closed = true;
    templates.forEach(Template::close);
  }
}
