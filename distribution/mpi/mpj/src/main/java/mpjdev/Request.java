package mpjdev;

/**
 * Only a name in the signatures of {@code mpi.Request}. There is no device layer, and no instance.
 */
public final class Request {
  private Request() {}
}
