package mpjbuf;

/** The room asked for a {@link Buffer}. It holds no memory, since a buffer grows by itself. */
public interface RawBuffer {
  int getCapacity();

  /** Does nothing. */
  default void free() {}
}
