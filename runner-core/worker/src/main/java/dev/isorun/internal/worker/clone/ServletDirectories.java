package dev.isorun.internal.worker.clone;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The temporary directory that Spring's mock servlet context remembers, and the empty ones that it
 * makes in there. As files of the set-up they would make the tests of every web context take turns.
 * So each clone gets them in its own temporary directory.
 */
final class ServletDirectories {
  private final List<File> directories = new ArrayList<>();

  private final List<File> parents = new ArrayList<>();

  void remove(@Nullable String temporary) throws IOException, ReflectiveOperationException {
    Class<?> contexts =
        Internals.initializedClasses().get("org.springframework.mock.web.MockServletContext");
    if (contexts == null) {
      return;
    }
    for (Object context : CloneLibrary.instancesOf(contexts)) {
      for (Object value :
          ((Map<?, ?>) Internals.field(contexts, "attributes").get(context)).values()) {
        if (value instanceof File && ((File) value).getPath().equals(temporary)) {
          parents.add((File) value);
        }
      }
    }
    for (Object instance : CloneLibrary.instancesOf(File.class)) {
      File file = (File) instance;
      if (file.getClass() == File.class
          && file.getName().startsWith("spr-servlet")
          && file.getPath().equals(temporary + "/" + file.getName())
          && (file.delete() || !file.exists())) {
        directories.add(file);
      }
    }
  }

  List<File> files() {
    List<File> all = new ArrayList<>(parents);
    all.addAll(directories);
    return all;
  }

  /** Makes them in this directory, and points Spring's objects there. */
  void recreateIn(@Nullable String temporary) throws IllegalAccessException {
    for (File parent : parents) {
      Internals.overwrite(parent, new File(Objects.requireNonNull(temporary)));
    }
    for (File directory : directories) {
      Internals.overwrite(directory, new File(temporary, directory.getName()));
      directory.mkdir();
    }
  }
}
