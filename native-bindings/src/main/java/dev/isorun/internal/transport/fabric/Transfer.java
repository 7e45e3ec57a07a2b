package dev.isorun.internal.transport.fabric;

import org.jspecify.annotations.Nullable;

/** Something handed to the provider. Its context comes back in the completion. */
abstract sealed class Transfer permits Packet, Write {
  /** Hears when the provider is done with an outgoing transfer. */
  interface Observer {
    /**
     * @param error null on success
     */
    void sent(@Nullable String error);
  }

  final int context;
  long address;
  int size;
  long descriptor;
  @Nullable Observer observer;

  Transfer(int context) {
    this.context = context;
  }
}
