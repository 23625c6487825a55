package io.mca4j.coll.internal;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import java.lang.foreign.MemorySegment;

/** A checked call. A buffer that it does not use is {@link MemorySegment#NULL}. */
final class Arguments {
  /** Of a call that is no reduction. */
  static final Operation NO_OPERATION = Operation.of(Operator.BITWISE_OR, ElementType.INT8);

  final Shape shape;
  MemorySegment send = MemorySegment.NULL;
  MemorySegment receive = MemorySegment.NULL;
  Operation operation = NO_OPERATION;

  Arguments(Shape shape) {
    this.shape = shape;
  }

  Arguments copy() {
    Arguments copy = new Arguments(shape.copy());
    copy.send = send;
    copy.receive = receive;
    copy.operation = operation;
    return copy;
  }

  /** Lets go of the program's objects. */
  void clear() {
    send = MemorySegment.NULL;
    receive = MemorySegment.NULL;
    operation = NO_OPERATION;
  }

  boolean isAccessible() {
    Thread thread = Thread.currentThread();
    return send.isAccessibleBy(thread) && receive.isAccessibleBy(thread);
  }
}
