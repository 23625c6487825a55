package io.mca4j.mpi.core;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that the job's cannot do: those between two groups, and those on objects. Each is
 * one {@link Exchange}, in which every rank that needs a result gets all its operands.
 */
final class ExchangeCollectives implements MpiCollectives {
  private static final int NOBODY = -1;

  private final MpiComm comm;
  private final boolean blocking;

  ExchangeCollectives(MpiComm comm, boolean blocking) {
    this.comm = comm;
    this.blocking = blocking;
  }

  @Override
  public MpiRequest barrier() {
    MpiBuffer[] nothing = toAll(MpiBuffer.EMPTY);
    return run(new Exchange().sendEach(nothing, NOBODY).receiveEach(nothing, NOBODY));
  }

  @Override
  public MpiRequest broadcast(
      @Nullable Object buffer, int offset, int count, @Nullable MpiType type, int root) {
    Exchange exchange = new Exchange();
    if (isRoot(root)) {
      exchange.sendEach(toAll(MpiBuffer.of(buffer, offset, count, type, "buf")), self());
    } else if (isPeerOf(root)) {
      exchange.receive(MpiBuffer.of(buffer, offset, count, type, "buf"), root, 0);
    }
    return run(exchange);
  }

  @Override
  public MpiRequest gather(Blocks send, Blocks receive, boolean varying, int root) {
    Exchange exchange = new Exchange();
    boolean inPlace = inPlace(send == Blocks.IN_PLACE);
    if (isRoot(root)) {
      exchange.receiveEach(receive.each(peers()), inPlace ? self() : NOBODY);
    }
    if (isPeerOf(root) && !(inPlace && isRoot(root))) {
      exchange.send((inPlace ? receive : send).one(), root, 0);
    }
    return run(exchange);
  }

  @Override
  public MpiRequest scatter(Blocks send, Blocks receive, boolean varying, int root) {
    Exchange exchange = new Exchange();
    boolean inPlace = inPlace(receive == Blocks.IN_PLACE);
    if (isRoot(root)) {
      exchange.sendEach(send.each(peers()), inPlace ? self() : NOBODY);
    }
    if (isPeerOf(root) && !(inPlace && isRoot(root))) {
      exchange.receive((inPlace ? send : receive).one(), root, 0);
    }
    return run(exchange);
  }

  @Override
  public MpiRequest allGather(Blocks send, Blocks receive) {
    MpiBuffer[] blocks = receive.each(peers());
    int skipped = inPlace(send == Blocks.IN_PLACE) ? self() : NOBODY;
    MpiBuffer own = skipped == NOBODY ? send.one() : blocks[skipped];
    return run(new Exchange().sendEach(toAll(own), skipped).receiveEach(blocks, skipped));
  }

  @Override
  public MpiRequest allToAll(Blocks send, Blocks receive) {
    return run(
        new Exchange()
            .sendEach(send.each(peers()), NOBODY)
            .receiveEach(receive.each(peers()), NOBODY));
  }

  @Override
  public MpiRequest reduce(
      @Nullable Object send,
      int sendOffset,
      @Nullable Object receive,
      int receiveOffset,
      int count,
      @Nullable MpiType type,
      @Nullable MpiOp op,
      int root) {
    Exchange exchange = new Exchange();
    if (isRoot(root)) {
      fold(exchange, MpiBuffer.of(receive, receiveOffset, count, type, "recvbuf"), op, peers());
    }
    if (isPeerOf(root)) {
      MpiBuffer own =
          inPlace(send == IN_PLACE)
              ? MpiBuffer.of(receive, receiveOffset, count, type, "buf")
              : MpiBuffer.of(send, sendOffset, count, type, "sendbuf");
      MpiOp.given(op).check(own.type());
      exchange.send(own, root, 0);
    }
    return run(exchange);
  }

  @Override
  public MpiRequest allReduce(MpiBuffer send, MpiBuffer receive, MpiOp op) {
    return run(fold(new Exchange().sendEach(toAll(send), NOBODY), receive, op, peers()));
  }

  @Override
  public MpiRequest scan(MpiBuffer send, MpiBuffer receive, MpiOp op, boolean exclusive) {
    Exchange exchange = new Exchange();
    int rank = comm.intra().rank();
    for (int peer = exclusive ? rank + 1 : rank; peer < peers(); peer++) {
      exchange.send(send, peer, 0);
    }
    return run(fold(exchange, receive, op, exclusive ? rank : rank + 1));
  }

  @Override
  public MpiRequest reduceScatter(
      @Nullable Object send,
      int sendOffset,
      @Nullable Object receive,
      int receiveOffset,
      int[] counts,
      @Nullable MpiType type,
      MpiOp op) {
    int total = IntraCollectives.total(counts, comm.size());
    int rank = comm.rank();
    MpiBuffer source = MpiBuffer.of(send, sendOffset, total, type, "sendbuf");
    MpiBuffer target = MpiBuffer.of(receive, receiveOffset, counts[rank], type, "recvbuf");
    // A rank does not know the other group's counts, so it sends everything.
    MpiBuffer[] operands = operands(source, peers());
    MpiBuffer[] own = new MpiBuffer[operands.length];
    int first = IntraCollectives.total(counts, rank);
    Arrays.setAll(own, i -> operands[i].part(first, target.count()));
    op.check(target.writable().type());
    return run(
        new Exchange()
            .sendEach(toAll(source), NOBODY)
            .receiveEach(operands, NOBODY)
            .then(() -> op.fold(own, target)));
  }

  /** Receives an operand from each of the first peers, and combines them into {@code result}. */
  private static Exchange fold(Exchange exchange, MpiBuffer result, @Nullable MpiOp op, int peers) {
    MpiOp checked = MpiOp.given(op);
    checked.check(result.writable().type());
    MpiBuffer[] operands = operands(result, peers);
    return exchange.receiveEach(operands, NOBODY).then(() -> checked.fold(operands, result));
  }

  private static MpiBuffer[] operands(MpiBuffer like, int peers) {
    MpiBuffer[] operands = new MpiBuffer[peers];
    Arrays.setAll(operands, _ -> like.allocateLike());
    return operands;
  }

  private MpiBuffer[] toAll(MpiBuffer buffer) {
    MpiBuffer[] copies = new MpiBuffer[peers()];
    Arrays.fill(copies, buffer);
    return copies;
  }

  private boolean inPlace(boolean asked) {
    if (asked && comm.isInter()) {
      throw ErrorClass.ARG.error("An intercommunicator's collectives cannot be in place.");
    }
    return asked;
  }

  private boolean isRoot(int root) {
    return root == (comm.isInter() ? Mpi.ROOT : comm.rank());
  }

  /** Returns whether this rank is one of those that the root exchanges with. */
  private boolean isPeerOf(int root) {
    if (comm.isInter() && (root == Mpi.ROOT || root == Mpi.PROC_NULL)) {
      return false;
    }
    ErrorClass.ROOT.index(root, peers(), "root");
    return true;
  }

  private int self() {
    return comm.isInter() ? NOBODY : comm.rank();
  }

  private int peers() {
    return comm.channel().size();
  }

  private MpiRequest run(Exchange exchange) {
    return exchange.run(comm.sideChannel(), blocking);
  }
}
