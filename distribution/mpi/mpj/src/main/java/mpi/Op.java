package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiOp;
import org.jspecify.annotations.Nullable;

/** A reduction's operation. */
public class Op {
  /** MPJ Express's number for a predefined operation. */
  public int opCode;

  private final @Nullable MpiOp predefined;
  private final @Nullable User_function function;
  private final boolean commute;
  private @Nullable Bound last;

  private record Bound(Datatype type, MpiOp op) {}

  public Op(User_function function, boolean commute) throws MPIException {
    this(function, commute, 0);
  }

  public Op(User_function function, boolean commute, int opCode) throws MPIException {
    this.function = Calls.call(() -> ErrorClass.ARG.nonNull(function, "function"));
    this.commute = commute;
    this.opCode = opCode;
    predefined = null;
  }

  Op(MpiOp predefined, int opCode) {
    this.predefined = predefined;
    this.opCode = opCode;
    function = null;
    commute = true;
  }

  /** Returns the operation for a datatype, which is the one that the function is given. */
  static MpiOp core(@Nullable Op op, Datatype type) {
    Op given = ErrorClass.OP.nonNull(op, "op");
    User_function own = given.function;
    if (own == null) {
      return ErrorClass.OP.nonNull(given.predefined, "op");
    }
    Bound known = given.last;
    if (known == null || known.type != type) {
      MpiOp.Function function =
          (in, inOut) ->
              own.Call(array(in), in.offset(), array(inOut), inOut.offset(), in.count(), type);
      known = new Bound(type, MpiOp.of(function, given.commute, false));
      given.last = known;
    }
    return known.op;
  }

  private static Object array(MpiBuffer operand) {
    return ErrorClass.BUFFER.nonNull(operand.buffer(), "An operand");
  }

  /** Does nothing: an operation holds only memory. */
  public void free() throws MPIException {}

  /** Does nothing. */
  @Override
  @SuppressWarnings({"removal", "Finalize"}) // programs call it
  public void finalize() throws MPIException {}
}
