package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import io.mca4j.job.Communicator;
import io.mca4j.oob.Message;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's point-to-point calls. The peers are a run of the ranks of one of the job's
 * communicators: all of them, or an intercommunicator's remote group. Threads: as for the job.
 */
public final class Channel {
  private static final ThreadLocal<Status> STATUS = ThreadLocal.withInitial(Status::new);

  /** A message that a matched probe has set aside. */
  public record Claim(Channel channel, @Nullable Message message, MpiStatus status) {
    public MpiRequest startReceive(MpiBuffer buffer) {
      return message == null
          ? MpiRequest.completed(status)
          : channel.startReceive(buffer, room -> channel.communicator.startReceive(room, message));
    }
  }

  private final Communicator communicator;
  private final int first;
  private final int size;

  /** A loop of receives mostly has one outcome, which is then not allocated again. */
  private MpiStatus last = MpiStatus.EMPTY;

  Channel(Communicator communicator, int first, int size) {
    this.communicator = communicator;
    this.first = first;
    this.size = size;
  }

  /** Returns the number of peers. */
  public int size() {
    return size;
  }

  public void send(SendMode mode, MpiBuffer buffer, int dest, int tag) {
    int to = destination(dest, tag);
    MemorySegment data = buffer.contiguous();
    if (mode == SendMode.BUFFERED || dest == Mpi.PROC_NULL || buffer.type().holdsObjects()) {
      startSend(mode, buffer, dest, tag).await();
    } else if (data != null) {
      send(mode, data, to, tag);
    } else {
      Staging staging = Staging.take(buffer.bytes());
      buffer.pack(staging.array, 0);
      send(mode, staging.segment, to, tag);
      staging.release();
    }
  }

  private void send(SendMode mode, MemorySegment data, int to, int tag) {
    if (mode == SendMode.SYNCHRONOUS) {
      communicator.synchronousSend(data, to, tag);

    } else {
      communicator.send(data, to, tag);
    }
  }

  public MpiRequest startSend(SendMode mode, MpiBuffer buffer, int dest, int tag) {
    return startSend(mode, buffer, null, dest, tag);
  }

  /** {@code encoded} is the buffer's objects, if the caller has encoded them already. */
  MpiRequest startSend(
      SendMode mode, MpiBuffer buffer, byte @Nullable [] encoded, int dest, int tag) {
    int to = destination(dest, tag);
    if (dest == Mpi.PROC_NULL) {
      return MpiRequest.completed(MpiStatus.EMPTY);
    }
    boolean synchronous = mode == SendMode.SYNCHRONOUS;
    MemorySegment data;
    if (buffer.hasObjects()) {
      byte[] body = encoded != null ? encoded : ObjectCodec.encode(buffer.objects());
      synchronous |= ObjectMessages.isBacklogged();
      data = ObjectMessages.send(buffer, body, communicator.jobRank(to));
    } else {
      data = mode == SendMode.BUFFERED ? buffer.packedCopy() : buffer.packed();
    }
    if (mode == SendMode.BUFFERED) {
      BufferedSends.send(communicator, data, to, tag);
      return MpiRequest.completed(MpiStatus.EMPTY);
    }
    return MpiRequest.after(
        synchronous
            ? communicator.startSynchronousSend(data, to, tag)
            : communicator.startSend(data, to, tag),
        () -> {});
  }

  /** Returns a persistent send. */
  public MpiRequest prepareSend(SendMode mode, MpiBuffer buffer, int dest, int tag) {
    destination(dest, tag);
    return MpiRequest.persistent(() -> startSend(mode, buffer, dest, tag));
  }

  public MpiStatus receive(MpiBuffer buffer, int source, int tag) {
    int from = source(source, tag);
    MemorySegment data = buffer.writable().contiguous();
    if (source == Mpi.PROC_NULL || buffer.type().holdsObjects()) {
      return startReceive(buffer, source, tag).await();
    }
    Status status = STATUS.get();
    try {
      if (data != null) {
        communicator.receive(data, from, tag, status);
      } else {
        Staging staging = Staging.take(buffer.bytes());
        communicator.receive(staging.segment, from, tag, status);
        buffer.copy(staging.array, 0, (int) status.bytes(), false);
        staging.release();
      }
    } catch (McaException e) {
      throw explain(e, buffer);
    }
    return received(status, buffer.type());
  }

  public MpiRequest startReceive(MpiBuffer buffer, int source, int tag) {
    int from = source(source, tag);
    return source == Mpi.PROC_NULL
        ? MpiRequest.completed(MpiStatus.PROC_NULL)
        : startReceive(buffer, room -> communicator.startReceive(room, from, tag));
  }

  private MpiRequest startReceive(MpiBuffer buffer, Function<MemorySegment, Request> start) {
    MemorySegment room = buffer.room();
    Request request = start.apply(room);
    boolean unpacks = buffer.contiguous() == null;
    return MpiRequest.receive(
        request,
        unpacks,
        () -> {
          Status status = STATUS.get();
          try {
            Mpi.job().await(request, status);
          } catch (McaException e) {
            throw explain(e, buffer);
          }
          MpiStatus outcome = describe(status, buffer.type());
          if (buffer.hasObjects() && outcome.bytes() > 0) {
            int jobRank = communicator.jobRank(status.source());
            ObjectMessages.receive(buffer, room.asSlice(0, outcome.bytes()), jobRank);
          } else if (unpacks) {
            buffer.unpack(room.asSlice(0, outcome.bytes()));
          }
          return outcome;
        });
  }

  /** Returns a persistent receive. */
  public MpiRequest prepareReceive(MpiBuffer buffer, int source, int tag) {
    source(source, tag);
    buffer.writable();
    return MpiRequest.persistent(() -> startReceive(buffer, source, tag));
  }

  /** The two buffers may be the same, as in MPI_Sendrecv_replace. */
  public MpiStatus sendReceive(
      MpiBuffer out, int dest, int sendTag, MpiBuffer in, int source, int receiveTag) {
    int to = destination(dest, sendTag);
    int from = source(source, receiveTag);
    MemorySegment room = in.writable().contiguous();
    if (dest == Mpi.PROC_NULL) {
      return receive(in, source, receiveTag);
    }
    if (room == null || source == Mpi.PROC_NULL || out.hasObjects()) {
      // Safe for one buffer too: data that are not contiguous are stored only by the wait.
      MpiRequest sent = startSend(SendMode.STANDARD, out, dest, sendTag);
      MpiRequest received = startReceive(in, source, receiveTag);
      return MpiRequest.awaitAll(new MpiRequest[] {received, sent})[0].at(Mpi.UNDEFINED);
    }
    Status status = STATUS.get();
    try {
      communicator.sendReceive(out.packed(), to, sendTag, room, from, receiveTag, status);
    } catch (McaException e) {
      throw explain(e, in);
    }
    return received(status, in.type());
  }

  public MpiStatus probe(int source, int tag) {
    int from = source(source, tag);
    return source == Mpi.PROC_NULL
        ? MpiStatus.PROC_NULL
        : describe(communicator.probe(from, tag), null);
  }

  /** Returns null if no message matches. */
  public @Nullable MpiStatus tryProbe(int source, int tag) {
    int from = source(source, tag);
    if (source == Mpi.PROC_NULL) {
      return MpiStatus.PROC_NULL;
    }
    Status status = communicator.tryProbe(from, tag).orElse(null);
    return status == null ? null : describe(status, null);
  }

  /** A matched probe. Returns null if no message matches and it is not to wait. */
  public @Nullable Claim claim(int source, int tag, boolean waits) {
    int from = source(source, tag);
    if (source == Mpi.PROC_NULL) {
      return new Claim(this, null, MpiStatus.PROC_NULL);
    }
    Status status = STATUS.get();
    Message message =
        waits
            ? communicator.claim(from, tag, status)
            : communicator.tryClaim(from, tag, status).orElse(null);
    return message == null ? null : new Claim(this, message, describe(status, null));
  }

  private MpiStatus received(Status status, MpiType type) {
    MpiStatus outcome = describe(status, type);
    MpiRequest.finishFreed();
    return outcome;
  }

  private MpiStatus describe(Status status, @Nullable MpiType type) {
    MpiStatus known = last;
    int source = status.source() - first;
    if (known.source() != source
        || known.tag() != status.tag()
        || known.bytes() != status.bytes()
        || known.type() != type) {
      known = MpiStatus.of(source, status.tag(), status.bytes(), type);
      last = known;
    }
    return known;
  }

  private static McaException explain(McaException failure, MpiBuffer buffer) {
    if (failure.kind() != McaException.Kind.TRUNCATED) {
      return failure;
    }

    return new MpiError(
        ErrorClass.TRUNCATE,
        "count %d of %s is too small for the message. %s"
            .formatted(buffer.count(), buffer.type(), failure.getMessage()),
        failure);
  }

  private int destination(int dest, int tag) {
    ErrorClass.TAG.nonNegative(tag, "tag");
    return dest == Mpi.PROC_NULL ? dest : first + ErrorClass.RANK.index(dest, size, "dest");
  }

  private int source(int source, int tag) {
    if (tag != Mpi.ANY_TAG) {
      ErrorClass.TAG.nonNegative(tag, "tag");
    }
    return source == Mpi.PROC_NULL || source == Mpi.ANY_SOURCE
        ? source
        : first + ErrorClass.RANK.index(source, size, "source");
  }
}
