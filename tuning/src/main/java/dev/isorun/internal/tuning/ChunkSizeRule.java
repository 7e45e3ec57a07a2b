package dev.isorun.internal.tuning;

import dev.isorun.tuning.Communicator;
import java.util.Map;
import java.util.OptionalInt;

/** The first call of {@code rcclSetP2pNetChunkSize}. Empty leaves it to the variable. */
public final class ChunkSizeRule {
  private ChunkSizeRule() {}

  public static Ruling<OptionalInt> decide(Map<String, String> env, Communicator comm) {
    String variable = IntegerParam.CHUNK_SIZE.variable();
    if (env.containsKey(variable)) {
      return Ruling.of(OptionalInt.empty(), variable + " is set, so it is not tuned", variable);
    }
    int ranks = comm.ranks();
    return switch (Arch.of(comm.arch())) {
      case GFX942 ->
          Ruling.of(
              OptionalInt.of(ranks >= 64 ? 524_288 : 131_072),
              "gfx942 uses 512K from 64 ranks, else 128K");
      case GFX950 ->
          Ruling.of(
              OptionalInt.of(ranks >= 32 ? 524_288 : ranks >= 16 ? 262_144 : 131_072),
              "gfx950 uses 512K from 32 ranks, 256K from 16, else 128K");
      case GFX90A, GFX12, OTHER ->
          Ruling.of(OptionalInt.empty(), "it is tuned only on gfx942 and gfx950");
    };
  }
}
