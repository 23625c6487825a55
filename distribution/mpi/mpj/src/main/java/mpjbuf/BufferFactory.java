package mpjbuf;

/** Makes the argument of {@link Buffer}'s constructor. There is no pool to start or return to. */
public final class BufferFactory {
  private BufferFactory() {}

  public static RawBuffer create(int capacity) {
    return () -> capacity;
  }

  public static void destroy(RawBuffer buffer) {}

  public static void init(String algorithm) {}

  public static boolean initialized() {
    return true;
  }

  public static void shut() {}
}
