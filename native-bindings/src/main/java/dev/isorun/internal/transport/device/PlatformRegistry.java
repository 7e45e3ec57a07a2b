package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;

import dev.isorun.internal.transport.ffi.Environment;
import dev.isorun.transport.Platform;
import dev.isorun.transport.TransportException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Chooses one platform for the process, once. */
public final class PlatformRegistry {
  private static final String OVERRIDE = "ISORUN_PLATFORM";
  private static final PlatformRegistry GLOBAL =
      new PlatformRegistry(Environment::get, Path.of("/"));

  private final List<Platform> platforms;
  private final Map<String, Boolean> detected = new HashMap<>();
  private final @Nullable String override;
  private @Nullable Platform current;

  PlatformRegistry(UnaryOperator<@Nullable String> environment, Path root) {
    platforms = new ArrayList<>(BuiltInPlatforms.all(environment, root));
    override = environment.apply(OVERRIDE);
  }

  public static PlatformRegistry global() {
    return GLOBAL;
  }

  public synchronized void register(Platform platform) {
    if (current != null) {
      throw new TransportException(
          INVALID_USAGE,
          "cannot register '%s': '%s' has been chosen already. Register platforms first."
              .formatted(platform.name(), current.name()));
    }
    if (names().contains(platform.name())) {
      throw new TransportException(
          INVALID_ARGUMENT, "there is a platform named '" + platform.name() + "' already");
    }
    platforms.add(platform);
  }

  public synchronized List<Platform> all() {
    return List.copyOf(platforms);
  }

  public synchronized boolean isPresent(Platform platform) {
    return detected.computeIfAbsent(platform.name(), name -> platform.present().getAsBoolean());
  }

  public synchronized Platform current() {
    if (current == null) {
      current = override == null ? best() : named(override);
    }
    return current;
  }

  private Platform best() {
    Platform best = BuiltInPlatforms.CPU;
    for (Platform candidate : platforms) {
      if (candidate.priority() > best.priority() && isPresent(candidate)) {
        best = candidate;
      }
    }
    return best;
  }

  private Platform named(String name) {
    int index = names().indexOf(name);
    if (index < 0) {
      throw new TransportException(
          INVALID_ARGUMENT,
          "%s: no platform '%s' (known: %s)".formatted(OVERRIDE, name, String.join(", ", names())));
    }
    return platforms.get(index);
  }

  private List<String> names() {
    return platforms.stream().map(Platform::name).toList();
  }
}
