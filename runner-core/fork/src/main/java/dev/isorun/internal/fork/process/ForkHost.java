package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.PrivateFiles;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.WindowsCommands;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.os.ProcessLimit;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.touch.TouchRecorder;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Starts the forks of one run, and makes sure that none outlives the run. Thread-safe. */
public class ForkHost implements AutoCloseable {
  private static final String PREFIX = "isorun-";
  private static final String LIFELINE = "lifeline";

  private final Path directory;
  private final Path temporaryRoot;
  private final FileChannel lifeline;
  private final ProcessControl control;
  private final LazyRecorder recorder;
  private final Queue<Fork> withServices;
  private volatile boolean stopping;
  private volatile boolean cancelled;
  private volatile boolean logsClasses;

  /** {@code directory} must exist and be this run's alone; each fork gets a directory in it. */
  public ForkHost(Path directory) throws IOException {
    this(directory, newTemporaryRoot());
  }

  /** A host for processes of which no file is to be kept. */
  public static ForkHost temporary() throws IOException {
    Path root = newTemporaryRoot();
    return new ForkHost(root, root);
  }

  /** Not in the project, where the path of a Unix socket would be too long. */
  private static Path newTemporaryRoot() throws IOException {
    String name = PREFIX + HexFormat.of().toHexDigits(new Random().nextLong());
    Path root = Path.of(System.getProperty("java.io.tmpdir"), name);
    PrivateFiles.createDirectory(root);
    return root;
  }

  private ForkHost(Path directory, Path temporaryRoot) throws IOException {
    String token = temporaryRoot.getFileName().toString().substring(PREFIX.length());
    this.directory = directory;
    this.temporaryRoot = temporaryRoot;
    this.withServices = new ConcurrentLinkedQueue<>();
    this.lifeline =
        FileChannel.open(
            directory.resolve(LIFELINE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      lifeline.lock();
    } catch (IOException e) {
      // A file system without locks: workers then get an error too, and go on running.
    }
    this.control = OperatingSystem.CURRENT.processControl(token, temporaryRoot);
    this.recorder = new LazyRecorder(temporaryRoot.toAbsolutePath(), directory, control);
  }

  /** Shares another host's directory and processes. Only that host is to be closed. */
  protected ForkHost(ForkHost whole) {
    this.directory = whole.directory;
    this.temporaryRoot = whole.temporaryRoot;
    this.lifeline = whole.lifeline;
    this.control = whole.control;
    this.recorder = whole.recorder;
    this.withServices = whole.withServices;
  }

  /** Whether a host in another process is using this directory. */
  public static boolean isInUse(Path directory) {
    try (FileChannel channel = FileChannel.open(directory.resolve(LIFELINE))) {
      return channel.tryLock(0, Long.MAX_VALUE, true) == null;
    } catch (OverlappingFileLockException e) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  public Path directory() {
    return directory;
  }

  /** Makes the directories of a fork. {@code name} must be new in this run. */
  public ForkFiles files(String name) throws IOException {
    return new ForkFiles(
        Files.createDirectory(directory.resolve(name)),
        Files.createDirectory(temporaryRoot.toAbsolutePath().resolve(name)));
  }

  /**
   * The file that stays locked while this run lives, so that a worker can tell when to give up.
   * Null for forks on another machine, which may not see this one's locks.
   */
  public @Nullable Path lifeline() {
    return isRemote() ? null : directory.resolve(LIFELINE);
  }

  /** Puts a process that was started by other means under this run's timeouts and clean-up. */
  public Fork watch(ProcessTree tree, ForkFiles files) {
    return new Fork(this, tree, files);
  }

  /** Starts any program, with an empty stdin. */
  public Fork start(List<String> command, Environment environment, ForkFiles files)
      throws IOException {
    Fork fork = startWithOpenInput(command, environment, files);
    fork.tree().process().getOutputStream().close();
    return fork;
  }

  Fork startWithOpenInput(List<String> command, Environment environment, ForkFiles files)
      throws IOException {
    // A build may name one that does not exist yet, such as a directory for each slot.
    environment.directory().toFile().mkdirs();
    if (!Files.isDirectory(environment.directory())) {
      throw new SetupException("cannot create the working directory " + environment.directory());
    }
    List<String> words = new ArrayList<>(command);
    words.forEach(word -> NativeText.check(word, "the argument " + word));
    words.set(0, executable(command.get(0), environment));
    // Not ZT-Exec here, which always waits for the end of its pipes, and hides the offsets by which
    // a test's share of the output is told.
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(WindowsCommands.exact(words)));
    control.output().redirect(builder, files);
    environment.applyTo(builder);
    if (files.recording() != null) {
      files.recording().preloadInto(builder.environment());
    }
    ProcessTree tree;
    try {
      tree = control.start(builder, files);
    } catch (IOException e) {
      Optional<String> limit = ProcessLimit.explain(e.getMessage());
      if (limit.isPresent()) {
        throw new CannotStartException("cannot run " + command.get(0) + ": " + limit.get());
      }
      throw e;
    }
    Fork fork = watch(tree, files);
    return files.endsWithOutput()
        ? fork.lastingUntil(control.output().followToEnd(tree.process(), files))
        : fork;
  }

  /** Looked up here, because the fork's own PATH may be cleared. */
  public static String executable(String name, Environment environment) {
    boolean bare = name.indexOf('/') < 0 && name.indexOf(File.separatorChar) < 0;
    Optional<Path> file =
        bare
            ? ExternalCommand.find(name, environment.get("PATH"))
                .or(() -> ExternalCommand.find(name))
            : WindowsCommands.fileNames(name)
                .map(environment.directory()::resolve)
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst();
    String problem = bare ? "it is not on the PATH" : "it is not an executable file";
    return file.orElseThrow(() -> new CannotStartException("cannot run " + name + ": " + problem))
        .toString();
  }

  /** From now on each fresh JVM lists the classes that it loads, if it is JDK 9 or later. */
  public void logLoadedClasses() {
    logsClasses = true;
  }

  List<String> flagsFor(Jvm jvm, ForkFiles files) {
    return logsClasses && jvm.jdk().feature() > 8
        ? List.of("-Xlog:class+load:file=\"" + files.classLog() + "\":none:filecount=0")
        : List.of();
  }

  /** Lets the running tests finish, and has every worker start no other. */
  public void stop() {
    stopping = true;
  }

  /** Ends all forks now. */
  public void cancel() {
    stopping = true;
    cancelled = true;
  }

  public boolean isStopping() {
    return stopping;
  }

  public boolean isCancelled() {
    return cancelled;
  }

  /** Whether its forks are on another machine, which may not see this one's locks. */
  public boolean isRemote() {
    return false;
  }

  public Path temporaryRoot() {
    return temporaryRoot.toAbsolutePath();
  }

  protected Peers peers() {
    return Peers.NONE;
  }

  /** Empty if forks cannot be recorded here. */
  public Optional<TouchRecorder> recorder() {
    return recorder.get();
  }

  /** Why they cannot. The text completes "because ...". */
  public Optional<String> whyNoRecorder() {
    return recorder.objection();
  }

  public ProcessControl control() {
    return control;
  }

  /** Takes over the processes that an ended fork has left running. */
  void endOnClose(Fork fork) {
    withServices.add(fork);
  }

  @Override
  public void close() {
    withServices.forEach(Fork::endSpared);
    control.close();
    recorder.close();
    FileTrees.delete(temporaryRoot);
    try {
      lifeline.close();
      Files.deleteIfExists(directory.resolve(LIFELINE));
    } catch (IOException e) {
      // The lock is released anyway when this JVM exits.
    }
  }
}
