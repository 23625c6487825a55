package io.mca4j.job.internal;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;
import static io.mca4j.framework.McaException.Kind.BAD_STATE;

import io.mca4j.framework.McaException;
import io.mca4j.job.PersistentRequest;
import io.mca4j.job.PointToPoint;
import io.mca4j.oob.Context;
import io.mca4j.oob.Message;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The point-to-point calls of a communicator of either kind, over its view of oob. */
abstract class Messaging implements PointToPoint {
  private enum Nothing implements Message {
    FROM_NO_RANK
  }

  final Communicators table;
  final Members group;
  final Completions waits;
  private final Oob oob;
  private boolean closed;

  Messaging(Communicators table, Members group) {
    this.table = table;
    this.group = group;
    waits = table.waits;
    oob = group.id == Communicators.WORLD ? table.oob : group.messageContext(table.oob);
  }

  public final int id() {
    return group.id;
  }

  public void close() {
    if (group.id <= Communicators.SELF) {
      throw failure(BAD_STATE, "the job and its self() cannot be closed. They end with the rank.");
    }
    if (!closed) {
      closed = true;
      table.remove(this);
      ((Context) oob).close();
    }
  }

  @Override
  public final void send(MemorySegment message, int destination, int tag) {
    if (checkSend(destination, tag)) {
      sendWithAnyTag(message, destination, tag);
    }
  }

  final void sendWithAnyTag(MemorySegment message, int destination, int tag) {
    if (waits.mayBlock()) {
      oob.send(message, destination, tag);
    } else {
      await(oob.startSend(message, destination, tag));
    }
  }

  @Override
  public final void synchronousSend(MemorySegment message, int destination, int tag) {
    await(startSynchronousSend(message, destination, tag));
  }

  @Override
  public final void receive(MemorySegment buffer, int source, int tag, Status status) {
    if (checkReceive(source, tag)) {
      receiveWithAnyTag(buffer, source, tag, status);
    } else {
      status.set(NO_RANK, ANY_TAG, 0);
    }
  }

  final void receiveWithAnyTag(MemorySegment buffer, int source, int tag, Status status) {
    if (waits.mayBlock()) {
      oob.receive(buffer, source, tag, status);
    } else {
      waits.await(oob.startReceive(buffer, source, tag), status);
    }
  }

  @Override
  public final void sendReceive(
      MemorySegment message,
      int destination,
      int sendTag,
      MemorySegment buffer,
      int source,
      int receiveTag,
      Status status) {
    boolean sends = checkSend(destination, sendTag);
    if (!checkReceive(source, receiveTag) || !sends) {
      send(message, destination, sendTag);
      receive(buffer, source, receiveTag, status);
      return;
    }
    MemorySegment outgoing =
        message.asOverlappingSlice(buffer).isPresent()
            ? MemorySegment.ofArray(message.toArray(ValueLayout.JAVA_BYTE))
            : message;
    if (waits.mayBlock()) {
      oob.sendReceive(outgoing, destination, sendTag, buffer, source, receiveTag, status);
      return;
    }
    checkRank("destination", destination);
    Request receive = oob.startReceive(buffer, source, receiveTag);
    try {
      sendWithAnyTag(outgoing, destination, sendTag);
    } catch (RuntimeException e) {
      withdraw(receive, e);
      throw e;
    }
    waits.await(receive, status);
  }

  /** Frees the buffer of a receive whose call fails. */
  private void withdraw(Request receive, RuntimeException failure) {
    try {
      if (!oob.cancel(receive)) {
        await(receive);
      }
    } catch (McaException e) {
      failure.addSuppressed(e);
    }
  }

  @Override
  public final Request startSend(MemorySegment message, int destination, int tag) {
    return checkSend(destination, tag) ? oob.startSend(message, destination, tag) : complete();
  }

  @Override
  public final Request startSend(List<MemorySegment> parts, int destination, int tag) {
    return checkSend(destination, tag) ? oob.startSend(parts, destination, tag) : complete();
  }

  @Override
  public final Request startSynchronousSend(MemorySegment message, int destination, int tag) {
    return checkSend(destination, tag)
        ? oob.startSynchronousSend(message, destination, tag)
        : complete();
  }

  @Override
  public final Request startReceive(MemorySegment buffer, int source, int tag) {
    return checkReceive(source, tag) ? oob.startReceive(buffer, source, tag) : complete();
  }

  @Override
  public final Request startReceive(MemorySegment buffer, Message claimed) {
    return claimed instanceof Nothing ? complete() : oob.startReceive(buffer, claimed);
  }

  private static Request complete() {
    return new TrackedRequest(null);
  }

  @Override
  public final PersistentRequest prepareSend(MemorySegment message, int destination, int tag) {
    if (checkSend(destination, tag)) {
      checkRank("destination", destination);
    }
    return new Persistent(
        () -> checkSend(destination, tag) ? oob.startSend(message, destination, tag) : null);
  }

  @Override
  public final PersistentRequest prepareReceive(MemorySegment buffer, int source, int tag) {
    if (checkReceive(source, tag) && source != ANY_SOURCE) {
      checkRank("source", source);
    }
    return new Persistent(
        () -> checkReceive(source, tag) ? oob.startReceive(buffer, source, tag) : null);
  }

  private final class Persistent extends TrackedRequest implements PersistentRequest {
    private final Supplier<@Nullable Request> operation;

    Persistent(Supplier<@Nullable Request> operation) {
      super(null);
      this.operation = operation;
      reported = true;
    }

    @Override
    public void start() {
      if (!reported) {
        throw failure(BAD_STATE, "this persistent request is still active. Wait for it first.");
      }
      inner = operation.get();
      reported = false;
    }
  }

  @Override
  public final Status probe(int source, int tag) {
    Status status = new Status();
    if (!checkReceive(source, tag)) {
      status.set(NO_RANK, ANY_TAG, 0);
    } else if (!waits.pollUntil(() -> oob.tryProbe(source, tag, status))) {
      oob.probe(source, tag, status);
    }
    return status;
  }

  @Override
  public final Optional<Status> tryProbe(int source, int tag) {
    if (!checkReceive(source, tag)) {
      return Optional.of(probe(source, tag));
    }
    waits.advance();
    Status status = new Status();
    return oob.tryProbe(source, tag, status) ? Optional.of(status) : Optional.empty();
  }

  @Override
  public final Message claim(int source, int tag, Status status) {
    if (!checkReceive(source, tag)) {
      status.set(NO_RANK, ANY_TAG, 0);
      return Nothing.FROM_NO_RANK;
    }
    AtomicReference<@Nullable Message> found = new AtomicReference<>();
    waits.pollUntil(
        () -> {
          found.set(oob.tryClaim(source, tag, status));
          return found.get() != null;
        });
    Message message = found.get();
    return message != null ? message : oob.claim(source, tag, status);
  }

  @Override
  public final Optional<Message> tryClaim(int source, int tag, Status status) {
    if (!checkReceive(source, tag)) {
      return Optional.of(claim(source, tag, status));
    }
    waits.advance();
    return Optional.ofNullable(oob.tryClaim(source, tag, status));
  }

  @Override
  public final void await(Request request, Status status) {
    waits.await(request, status);
  }

  @Override
  public final void awaitAll(Request... requests) {
    waits.awaitAll(requests);
  }

  @Override
  public final int awaitAny(Request... requests) {
    return waits.awaitAny(requests);
  }

  @Override
  public final int awaitAny(Duration timeout, Request... requests) throws InterruptedException {
    return waits.awaitAny(requests, timeout);
  }

  @Override
  public final int[] awaitSome(Request... requests) {
    return waits.withOthers(waits.awaitAny(requests), requests);
  }

  @Override
  public final boolean test(Request request) {
    return waits.test(request);
  }

  @Override
  public final boolean testAll(Request... requests) {
    boolean all = true;
    for (Request request : requests) {
      all &= waits.test(request);
    }
    return all;
  }

  @Override
  public final int testAny(Request... requests) {
    return waits.testAny(requests);
  }

  @Override
  public final int[] testSome(Request... requests) {
    return waits.withOthers(waits.testAny(requests), requests);
  }

  @Override
  public final boolean cancel(Request receive) {
    return waits.cancel(receive);
  }

  /** Returns whether there is a message to send. Oob checks the rank. */
  private boolean checkSend(int destination, int tag) {
    checkOpen();
    if (tag < 0) {
      throw badTag(tag, "A message's tag is 0 or more.");
    }
    return destination != NO_RANK;
  }

  /** Returns whether there is a message to wait for. */
  private boolean checkReceive(int source, int tag) {
    checkOpen();
    if (tag < ANY_TAG) {
      throw badTag(tag, "Use 0 or more, or Job.ANY_TAG.");
    }
    return source != NO_RANK;
  }

  final void checkOpen() {
    if (closed) {
      throw closedAlready();
    }
  }

  final void checkRank(String argument, int rank) {
    if (rank < 0 || rank >= group.size()) {
      throw badRank(argument, rank);
    }
  }

  private McaException badRank(String argument, int rank) {
    return failure(
        BAD_ARGUMENT,
        "bad " + argument + " " + rank + ". There are ranks 0 to " + (group.size() - 1) + ".");
  }

  private McaException closedAlready() {
    return failure(BAD_STATE, "the communicator with id " + group.id + " is closed.");
  }

  private McaException badTag(int tag, String fix) {
    return failure(BAD_ARGUMENT, "bad tag " + tag + ". " + fix);
  }

  final McaException failure(McaException.Kind kind, String problem) {
    return table.failure(kind, problem);
  }
}
