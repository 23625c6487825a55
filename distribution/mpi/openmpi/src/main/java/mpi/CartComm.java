package mpi;

import io.mca4j.mpi.core.CartTopology;
import io.mca4j.mpi.core.MpiComm;

/** A communicator with a Cartesian topology. */
public final class CartComm extends Intracomm {
  CartComm(MpiComm core) {
    super(core);
  }

  @Override
  public CartComm clone() {
    return Calls.unchecked(this::dup);
  }

  @Override
  public CartComm dup() throws MPIException {
    return new CartComm(call(core()::duplicate));
  }

  @Override
  public CartComm iDup() throws MPIException {
    return new CartComm(call(core()::startDuplicate));
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return new CartComm(duplicate(info));
  }

  private CartTopology grid() {
    return core().topology(CartTopology.class);
  }

  public CartParms getTopo() throws MPIException {
    return call(
        () ->
            new CartParms(
                grid().dims(), grid().periods(), grid().coordinates(core(), core().rank())));
  }

  public int getRank(int[] coords) throws MPIException {
    return call(() -> grid().rank(core(), coords));
  }

  public int[] getCoords(int rank) throws MPIException {
    return call(() -> grid().coordinates(core(), rank));
  }

  public ShiftParms shift(int direction, int disp) throws MPIException {
    return call(
        () ->
            new ShiftParms(
                grid().shift(core(), direction, -disp), grid().shift(core(), direction, disp)));
  }

  public CartComm sub(boolean[] remainDims) throws MPIException {
    return new CartComm(call(() -> grid().sub(core(), remainDims)));
  }

  public int map(int[] dims, boolean[] periods) throws MPIException {
    return call(() -> CartTopology.map(core(), dims, periods));
  }

  public static void createDims(int nnodes, int[] dims) throws MPIException {
    Calls.run(() -> CartTopology.balance(nnodes, dims));
  }
}
