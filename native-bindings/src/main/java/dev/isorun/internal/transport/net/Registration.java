package dev.isorun.internal.transport.net;

/**
 * A buffer as a native library knows it.
 *
 * @param handle what the library gave, and wants back
 * @param descriptor libfabric's token for local access
 * @param key libfabric's token for the peer's access
 */
public record Registration(long handle, long descriptor, long key) {}
