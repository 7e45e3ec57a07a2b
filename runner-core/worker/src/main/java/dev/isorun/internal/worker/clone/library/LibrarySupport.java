package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The points at which cloning lets a library have special treatment. An implementation must do
 * nothing in a project that lacks its library.
 */
public interface LibrarySupport {
  /** One of each, for one freeze. */
  static List<LibrarySupport> all() {
    return Arrays.asList(
        new MockitoSupport(),
        new ByteBuddyAgentSupport(),
        new JdkDataSupport(),
        new KotlinSupport(),
        new MockKSupport(),
        new JacocoSupport(),
        new SpringSupport());
  }

  /**
   * Does in a warm template what each of its clones would otherwise do for itself.
   *
   * @param job the {@link CloneProtocol#TEMPLATE} request
   * @return whether it has done anything
   */
  default boolean warm(Message job) throws IOException, ReflectiveOperationException {
    return false;
  }

  /**
   * Called when a shared set-up has run, to take away files that its clones need not have in
   * common.
   *
   * @param temporary the set-up's temporary directory
   * @return the objects with a path in that directory that {@link #afterFreeze} will point
   *     elsewhere
   */
  default List<File> beforeFreeze(String temporary)
      throws IOException, ReflectiveOperationException {
    return Collections.emptyList();
  }

  /**
   * Called in each clone of a shared set-up, or in the process itself if it could not be frozen.
   *
   * @param temporary this process's temporary directory
   */
  default void afterFreeze(String temporary) throws ReflectiveOperationException {}
}
