package dev.isorun.internal.tuning.explain;

import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.DataType;
import org.jspecify.annotations.Nullable;

/** One collective on one communicator. A null version is one that the user did not give. */
public record Question(
    Communicator comm,
    Collective collective,
    DataType type,
    @Nullable Integer hipVersion,
    @Nullable Integer firmwareVersion) {}
