package mpjdev;

/** Only a name in the signatures of {@code mpi.Comm}. There is no device layer, and no instance. */
public final class Comm {
  private Comm() {}
}
