package dev.isorun.transport;

/** Every failure of this library: a status to act on, and a message that names the cause. */
public final class TransportException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The kind of failure. */
  public enum Status {
    /** An argument was refused. */
    INVALID_ARGUMENT,
    /** The call does not fit the object's state, for example because it is closed. */
    INVALID_USAGE,
    /** No active back end can do this. */
    NOT_SUPPORTED,
    /** A library, a symbol, a provider or a device is missing. */
    NOT_FOUND,
    /** A native library reported an error. */
    SYSTEM_ERROR,
    /** The other side refused or closed the connection. */
    REMOTE_ERROR,
    /** A wait ran out of time, or was interrupted. */
    TIMEOUT
  }

  private final Status status;

  public TransportException(Status status, String message) {
    super(message);
    this.status = status;
  }

  public Status status() {
    return status;
  }
}
