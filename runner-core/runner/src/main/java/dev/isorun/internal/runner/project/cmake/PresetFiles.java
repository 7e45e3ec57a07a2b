package dev.isorun.internal.runner.project.cmake;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.support.Inherited;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The test presets of a source directory, for the few fields that CTest cannot be asked about. */
final class PresetFiles {
  private static final Pattern MACRO =
      Pattern.compile(
          "\\$\\{(sourceDir|sourceParentDir|fileDir|hostSystemName)}|\\$penv\\{(\\w+)}");

  private final Path source;
  private final Set<Path> seen = new HashSet<>();
  private final Map<String, JsonObject> presets = new HashMap<>();

  /** Call once CTest has accepted the files. */
  PresetFiles(Path source) {
    this.source = source;
    Stream.of("CMakePresets.json", "CMakeUserPresets.json")
        .map(source::resolve)
        .filter(Files::exists)
        .forEach(this::read);
  }

  private void read(Path file) {
    if (!seen.add(file.normalize())) {
      return;
    }
    try {
      JsonObject top = JsonObject.parse(Files.readString(file).replace("\uFEFF", ""));
      top.objects("testPresets").forEach(preset -> presets.put(preset.text("name"), preset));
      for (String included : top.texts("include")) {
        read(file.resolveSibling(expand(included, file)));
      }
    } catch (IOException e) {
      throw IoErrors.cannot("read the presets in " + file, e);
    }
  }

  private String expand(String path, Path file) {
    return MACRO
        .matcher(path)
        .replaceAll(
            macro ->
                Matcher.quoteReplacement(
                    switch (requireNonNullElse(macro.group(1), "")) {
                      case "sourceDir" -> source.toString();
                      case "sourceParentDir" -> String.valueOf(source.getParent());
                      case "fileDir" -> String.valueOf(file.getParent());
                      case "hostSystemName" ->
                          System.getProperty("os.name")
                              .replace("Mac OS X", "Darwin")
                              .split(" ", 2)[0];
                      default -> Inherited.get(macro.group(2));
                    }));
  }

  /**
   * A field of the preset, or of the first that it inherits from to have one. Empty if none has.
   */
  String field(String preset, Function<JsonObject, String> field) {
    JsonObject own = presets.getOrDefault(preset, JsonObject.EMPTY);
    return Stream.concat(
            Stream.of(field.apply(own)),
            own.texts("inherits").stream().map(parent -> field(parent, field)))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse("");
  }
}
