package dev.isorun.internal.fork.jvm;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JVM to run the worker in.
 *
 * @param wrapper goes in front of {@code java}
 * @param classPath the tests' own, without the worker
 * @param systemProperties set once the JVM runs
 */
public record Jvm(
    Jdk jdk,
    List<String> wrapper,
    List<String> args,
    List<Path> classPath,
    Map<String, String> systemProperties,
    Map<String, String> junitParameters,
    Environment environment) {

  private static final Pattern JIT_OPTION =
      Pattern.compile("-X(int|comp|batch)|-XX:[+-]?\\w*(Tier|Compil|JVMCI)\\w*(=.*)?");

  public Jvm {
    environment = environment.ableToDecode(List.of(args, classPath));
  }

  /** The same JVM with each {@link SlotPlaceholder} filled in. */
  public Jvm inSlot(int slot) {
    Map<String, String> properties = new LinkedHashMap<>(systemProperties);
    properties.replaceAll((name, value) -> SlotPlaceholder.fill(value, slot));
    Map<String, @Nullable String> variables = new TreeMap<>(environment.variables());
    variables.replaceAll((name, value) -> value == null ? null : SlotPlaceholder.fill(value, slot));
    Path directory = Path.of(SlotPlaceholder.fill(environment.directory().toString(), slot));
    return new Jvm(
        jdk,
        SlotPlaceholder.fill(wrapper, slot),
        SlotPlaceholder.fill(args, slot),
        classPath,
        properties,
        junitParameters,
        new Environment(directory, variables, environment.clear()));
  }

  /** Its arguments, after those that it takes from {@code JAVA_TOOL_OPTIONS} and its like. */
  public List<String> options() {
    List<String> words = new ArrayList<>();
    for (String line : environment.javaOptions().values()) {
      words.addAll(Arrays.asList(line.replaceAll("[\"']", "").strip().split("\\s+")));
    }
    words.addAll(args);
    return words;
  }

  /** Whether its options say how the JIT compiles, so that isorun must not. */
  public boolean choosesCompilation() {
    return options().stream().anyMatch(JIT_OPTION.asMatchPredicate());
  }

  public boolean usesModulePath() {
    return args.stream()
        .anyMatch(
            a -> a.equals("-p") || a.startsWith("--module-path") || a.startsWith("--patch-module"));
  }
}
