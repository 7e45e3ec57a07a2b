package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Names the ports and files at which two tests meet, as {@code socket:ADDRESS} or {@code
 * file:PATH}.
 */
final class SharedResources {
  private static final int MOST_NAMED = 3;

  private SharedResources() {}

  /** The first few, ports before files. Paths beneath {@code directory} start from there. */
  static List<String> of(Touches one, Touches other, Path directory) {
    Map<String, List<Touch>> byName =
        other.all().stream().collect(Collectors.groupingBy(Touch::name));
    return one.all().stream()
        .filter(own -> byName.getOrDefault(own.name(), List.of()).stream().anyMatch(own::meets))
        .filter(own -> !own.equals(Touch.EVERYTHING))
        .map(
            own ->
                own.name().startsWith("/")
                    ? fileOf(own.name(), directory)
                    : socketOf(own.name(), one))
        .distinct()
        .sorted(Comparator.reverseOrder())
        .limit(MOST_NAMED)
        .toList();
  }

  private static String socketOf(String touched, Touches all) {
    String port = touched.substring(touched.indexOf(':'));
    String host =
        all.names(Touch.Kind.ADDRESS).stream()
            .filter(address -> address.endsWith(port))
            .map(address -> address.substring(0, address.length() - port.length()))
            .map(address -> address.replace("::ffff:", ""))
            .filter(address -> !Set.of("::", "0.0.0.0").contains(address))
            .findFirst()
            .orElse("*");
    return "socket:" + (host.contains(":") ? "[" + host + "]" : host) + port;
  }

  private static String fileOf(String touched, Path directory) {
    Path file = Path.of(touched);
    return "file:"
        + (file.startsWith(directory) && !file.equals(directory)
            ? directory.relativize(file)
            : file);
  }
}
