package dev.isorun.internal.runner.affected;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Tells whether recorded inputs are still as they were when this was made. Thread-safe. */
final class InputCheck {
  private final Path root;
  private final ProjectClasses classes;
  private final FileStates files;
  private final Map<Character, Map<String, String>> states = new ConcurrentHashMap<>();
  private final Function<Input, Boolean> changedClasses =
      new RecentResults<>(this::hasClassChanged);

  InputCheck(Path root, ProjectClasses classes, FileStates files) {
    this.root = root;
    this.classes = classes;
    this.files = files;
  }

  boolean hasChanged(Input input, Surroundings surroundings) {
    if (input.kind() == Input.SETTING) {
      return !surroundings.stateOf(input.name()).equals(input.state());
    }
    if (input.kind() == Input.CLASS) {
      return changedClasses.apply(input);
    }
    return !states
        .computeIfAbsent(input.kind(), kind -> new ConcurrentHashMap<>())
        .computeIfAbsent(input.name(), name -> stateOf(input.kind(), pathOf(name)))
        .equals(input.state());
  }

  private boolean hasClassChanged(Input input) {
    String hash = classes.hashOf(pathOf(input.name()));
    return !input.state().equals(hash)
        && Optional.ofNullable(hash)
            .flatMap(classes::digestOf)
            .filter(
                digest ->
                    digest.hash(input.methods(), input.countsLines()).equals(input.partsHash()))
            .isEmpty();
  }

  /** The reverse of {@link Surroundings#nameOf}. */
  private String pathOf(String name) {
    return name.startsWith(".") ? root + name.substring(1) : name;
  }

  private String stateOf(char kind, String path) {
    try {
      return FileStates.Depth.of(kind).map(depth -> files.of(Path.of(path), depth)).orElse("");
    } catch (InvalidPathException e) {
      return "";
    }
  }
}
