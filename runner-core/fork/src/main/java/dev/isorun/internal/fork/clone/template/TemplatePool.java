package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.plan.CannotClone;
import dev.isorun.internal.fork.clone.plan.CloneSupport;
import dev.isorun.internal.fork.clone.plan.TemplateKey;
import dev.isorun.internal.fork.clone.plan.WarmUp;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.os.ProcessLimit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.TouchRecorder;
import dev.isorun.internal.fork.touch.Touches;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns templates, for as many runs as borrow it one after the other, and keeps their number,
 * threads and memory within bounds. It starts nothing before the first template. Thread-safe.
 */
public final class TemplatePool implements AutoCloseable {
  private static final int LEAST_CAPACITY = 6;

  /** Gives a text that changes with the files that a JVM has loaded. */
  public interface Stamps {
    /** With null for {@code touched}, with all that it may load. */
    String of(Jvm jvm, @Nullable Touches touched);
  }

  /**
   * A warm template, and the stamp of the files that it has touched.
   *
   * @param parent the template that it was made from, and has inherited whatever that had loaded
   */
  record Kept(Template template, WarmUp warmUp, String stamp, @Nullable Template parent) {}

  private final Path libraryFallback;
  private final Stamps stamps;
  private final List<Template> templates = new ArrayList<>();
  private final Set<Template> admitted = new HashSet<>();
  private final Map<TemplateKey, Kept> kept = new ConcurrentHashMap<>();
  private final Optional<ProcessLimit> limit = OperatingSystem.CURRENT.processLimit();

  /** Those of ended templates, which their clones may use until the run ends. */
  private final List<Path> leftFiles = new ArrayList<>();

  private final AtomicInteger names = new AtomicInteger();
  private @Nullable ForkHost host;
  private @Nullable Path library;
  private int capacity = LEAST_CAPACITY;
  private long budget;
  private boolean closed;
  private volatile boolean servesManyRuns;

  /**
   * @param libraryFallback takes the native library if the temporary directory is mounted noexec
   */
  public TemplatePool(Path libraryFallback, Stamps stamps) {
    this.libraryFallback = libraryFallback;
    this.stamps = stamps;
  }

  /** A pool that serves only one run, during which no file is expected to change. */
  public static TemplatePool forOneRun(Path libraryFallback) {
    return new TemplatePool(libraryFallback, (jvm, touched) -> "");
  }

  /** Makes room for a set-up for each job, the next one, and two warm templates beneath them. */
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

  /** The host of the templates' own processes, which no run's end or cancellation reaches. */
  synchronized ForkHost host() throws IOException, CannotClone {
    if (closed) {
      throw new CannotClone("the run has ended");
    }
    if (host == null) {
      host = ForkHost.temporary();
    }
    return host;
  }

  synchronized Path library() throws IOException, CannotClone {
    if (library == null) {
      library = CloneSupport.LIBRARY.extract(List.of(host().temporaryRoot(), libraryFallback));
    }
    return library;
  }

  Scratch scratch(ForkHost owner) throws IOException, CannotClone {
    Path directory = owner.temporaryRoot().resolve("helper-" + names.incrementAndGet());
    ForkFiles files = new ForkFiles(directory, directory.resolve("tmp")).create();
    Recording recording =
        owner
            .recorder()
            .orElseThrow(() -> new CannotClone(owner.whyNoRecorder().orElseThrow()))
            .open(null);
    return new Scratch(files.recordedIn(recording), recording);
  }

  /** A template whose process has yet to be started, with its files in this host's directory. */
  public synchronized Template open(String description, ForkHost owner)
      throws IOException, CannotClone {
    Template template = new Template(description, owner, "t" + names.incrementAndGet());
    templates.add(template);
    return template;
  }

  /** As {@link #open}, for one that may outlast the run. */
  public Template openLasting(String description) throws IOException, CannotClone {
    return open(description, host());
  }

  /** Has a run's forks take the files of such templates for their own, as they do the run's. */
  public void shareDirectoryWith(TouchRecorder recorder) {
    try {
      recorder.leaveOut(host().temporaryRoot());
    } catch (IOException | CannotClone e) {
      // No template can be opened either.
    }
  }

  /** Of all that a template for this key may load. */
  String stampOf(TemplateKey key) {
    return stamps.of(key.jvm(), null);
  }

  /** A template under which a file has changed since {@code stampBefore} serves no later run. */
  void keep(
      TemplateKey key,
      Template template,
      WarmUp warmUp,
      @Nullable Template parent,
      String stampBefore) {
    String stamp = stamps.of(key.jvm(), template.touches());
    kept.put(
        key,
        new Kept(template, warmUp, stampBefore.equals(stampOf(key)) ? stamp : "changed", parent));
  }

  /**
   * Whether it has the template, and no file that this has read has changed. If one has, it ends
   * it.
   */
  public boolean has(TemplateKey key) {
    return find(key, any -> true) != null;
  }

  /** From now on a template is worth building even for one fork, since later runs repay it. */
  public synchronized void expectManyRuns() {
    capacity = Math.max(capacity, 2 * LEAST_CAPACITY);
    servesManyRuns = true;
  }

  /** Whether the template costs this run's forks nothing that they would have to repay. */
  public boolean isPaidFor(TemplateKey key) {
    return servesManyRuns || has(key);
  }

  /** As {@link #has}, for a template that must also suit the caller. */
  @Nullable Template find(TemplateKey key, Predicate<Kept> suits) {
    Kept found = kept.get(key);
    if (found == null) {
      return null;
    }
    if (found.template().isUsable()
        && suits.test(found)
        && found.stamp().equals(stamps.of(key.jvm(), found.template().touches()))) {
      return found.template();
    }
    kept.remove(key, found);
    found.template().retire();
    return null;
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
  public synchronized void admit(Template frozen, Consumer<String> debug) throws CannotClone {
    if (frozen.bytes() > budget()) {
      throw new CannotClone(
          "a template would take %d MB, and templates may take %d MB, a quarter of the memory"
              .formatted(frozen.bytes() >> 20, budget() >> 20));
    }
    admitted.removeIf(template -> !template.isUsable());
    dropEnded();
    List<Template> idle =
        admitted.stream()
            .filter(template -> template.isIdle() && !template.isAwaited())
            .sorted(Comparator.comparingLong(Template::usedAt))
            .toList();
    admitted.add(frozen);
    for (Template oldest : idle) {
      if (admitted.size() <= Math.min(capacity, fitting())
          && admitted.stream().mapToLong(Template::bytes).sum() <= budget()) {
        break;
      }
      debug.accept("ending the template for " + oldest + " to make room");
      admitted.remove(oldest);
      oldest.retire();
    }
  }

  /** Ends all but the warm templates, and these frozen set-ups. */
  public synchronized void endRun(List<Template> setUps) {
    List<Template> warm =
        Stream.concat(kept.values().stream().map(Kept::template), setUps.stream()).toList();
    templates.stream().filter(template -> !warm.contains(template)).forEach(Template::close);
    warm.forEach(template -> template.setAwaited(false));
    dropEnded();
    leftFiles.forEach(FileTrees::delete);
    leftFiles.clear();
  }

  private void dropEnded() {
    List<Template> ended =
        templates.stream().filter(template -> !template.isUsable() && template.isIdle()).toList();
    templates.removeAll(ended);
    ended.forEach(template -> leftFiles.addAll(template.files()));
  }

  @Override
  public synchronized void close() {
    closed = true;
    templates.forEach(Template::close);
    if (library != null) {
      FileTrees.delete(library);
    }
    if (host != null) {
      host.close();
    }
  }
}
