package mpjdev;

/**
 * Only a name in the signatures of {@code mpi.Group}. There is no device layer, and no instance.
 */
public final class Group {
  private Group() {}
}
