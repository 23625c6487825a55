package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiError;
import io.mca4j.mpi.core.MpiOp;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A reduction operation. */
public final class Op implements Freeable {
  private final MpiOp core;

  Op(MpiOp core) {
    this.core = core;
  }

  public Op(UserFunction function, boolean commute) {
    Objects.requireNonNull(function, "function");
    core = MpiOp.of((in, inOut) -> call(function, in, inOut), commute, true);
  }

  static MpiOp core(@Nullable Op op) {
    return MpiOp.given(op == null ? null : op.core);
  }

  private static void call(UserFunction function, MpiBuffer in, MpiBuffer inOut) {
    Datatype type = (Datatype) Objects.requireNonNull(in.type().handle());
    try {
      function.call(bytes(in), bytes(inOut), in.count(), type);
    } catch (MPIException e) {
      throw new MpiError(ErrorClass.OP, "op's function failed: " + e.getMessage(), e);
    }
  }

  private static ByteBuffer bytes(MpiBuffer items) {
    byte[] array = (byte[]) Objects.requireNonNull(items.buffer());
    return MPI.slice(array, items.offset()).order(ByteOrder.nativeOrder());
  }

  public boolean isCommutative() {
    return core.isCommutative();
  }

  @Override
  public void free() throws MPIException {
    Calls.run(core::free);
  }

  public boolean isNull() {
    return core.isFreed();
  }
}
