package dev.isorun.tuning;

import dev.isorun.internal.tuning.ConfFiles;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What RCCL keeps in static variables. */
final class Memory {
  private final Map<Slot, Map<String, String>> firstSeen = new EnumMap<>(Slot.class);
  private Map<String, String> env;
  private List<Path> unreadFiles;
  private Optional<OptionalInt> chunkSize = Optional.empty();
  private @Nullable Pxn pxn;

  Memory(Map<String, String> env, List<Path> files) {
    this.env = Map.copyOf(env);
    this.unreadFiles = files;
  }

  /** What {@code getenv} sees: the config files' variables only once something has loaded them. */
  synchronized Map<String, String> env() {
    return env;
  }

  /** What a parameter sees. It never changes, so what is read from it needs no cache. */
  synchronized Map<String, String> envWithFiles() {
    env = ConfFiles.load(env, unreadFiles);
    unreadFiles = List.of();
    return env;
  }

  synchronized Map<String, String> envAtFirstUse(Slot slot) {
    return firstSeen.computeIfAbsent(slot, unused -> env);
  }

  synchronized boolean first(Slot slot) {
    return firstSeen.putIfAbsent(slot, env) == null;
  }

  synchronized OptionalInt firstChunkSize(OptionalInt answer) {
    chunkSize = chunkSize.or(() -> Optional.of(answer));
    return chunkSize.orElseThrow();
  }

  synchronized Pxn firstPxn(Pxn answer) {
    if (pxn != null) {
      return pxn;
    }
    // RCCL remembers only the tuned answer, and works the flag out from that on later calls.
    pxn = new Pxn(answer.disabled(), !answer.disabled().orElse(true));
    return answer;
  }
}
