package mpjbuf;

/** A section of a {@link Buffer} was written or read out of turn. */
public class BufferException extends Exception {
  public BufferException() {}

  public BufferException(String message) {
    super(message);
  }

  public BufferException(String message, Throwable cause) {
    super(message, cause);
  }
}
