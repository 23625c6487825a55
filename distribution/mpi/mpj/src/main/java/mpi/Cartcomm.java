package mpi;

import io.mca4j.mpi.core.CartTopology;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.mpj.Numbering;

/** A communicator whose ranks form a grid. */
public class Cartcomm extends Intracomm {
  Cartcomm(MpiComm core) {
    super(core);
  }

  private CartTopology grid() {
    return core.topology(CartTopology.class);
  }

  @Override
  public Object clone() throws MPIException {
    return new Cartcomm(Calls.call(core::duplicate));
  }

  public int Rank(int[] coords) throws MPIException {
    return Calls.call(() -> grid().rank(core, coords));
  }

  public int[] Coords(int rank) throws MPIException {
    return Calls.call(() -> grid().coordinates(core, rank));
  }

  public ShiftParms Shift(int direction, int disp) throws MPIException {
    return Calls.call(
        () ->
            new ShiftParms(
                Numbering.shown(grid().shift(core, direction, -disp)),
                Numbering.shown(grid().shift(core, direction, disp))));
  }

  public Cartcomm Sub(boolean[] remainDims) throws MPIException {
    return new Cartcomm(Calls.call(() -> grid().sub(core, remainDims)));
  }

  public int Map(int[] dims, boolean[] periods) throws MPIException {
    return Calls.call(() -> Numbering.shown(CartTopology.map(core, dims, periods)));
  }

  public CartParms Get() throws MPIException {
    return Calls.call(() -> new CartParms(grid().dims(), grid().periods(), Coords(Rank())));
  }

  @Override
  public int Topo_test() throws MPIException {
    return MPI.CART;
  }

  public static void Dims_create(int nnodes, int[] dims) throws MPIException {
    Calls.run(() -> CartTopology.balance(nnodes, dims));
  }
}
