package io.mca4j.oob.tcp;

import io.mca4j.oob.transport.Link;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The life of a link: it joins a {@link Sender} and an {@link FrameDecoder} to whichever connection
 * its {@link Connector} supplies.
 */
final class TcpLink implements Link, FrameDecoder.Control {
  private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(5);
  private static final int LAST_READS = 64;

  /** OPENING, then OPEN (with or without a connection), perhaps LINGERING, then RELEASED. */
  private enum State {
    OPENING,
    OPEN,
    LINGERING,
    RELEASED
  }

  final Connector connector;

  /** Whether the link is in {@link TcpContext#pending}. */
  boolean queued;

  private final TcpContext tcp;
  private State state = State.OPENING;
  private @Nullable Sender sender;
  private @Nullable FrameDecoder decoder;
  private @Nullable TcpConnection connection;
  private @Nullable ByteStream stream;
  private boolean announced;
  private long trafficAtTick;
  private long lingerEndNs;

  TcpLink(TcpContext tcp, long id, int rank, Contact peer, boolean opener) {
    this.tcp = tcp;
    connector = new Connector(tcp, this, id, rank, peer, opener);
  }

  @Override
  public int maxPayloadBytes() {
    return tcp.settings.maxFrameBytes();
  }

  @Override
  public int eagerBytes() {
    return tcp.settings.eagerBytes();
  }

  @Override
  public boolean trySend(
      long word0, long word1, MemorySegment payload, long offset, int length, boolean more) {
    return send(word0, word1, payload, offset, length, more, false);
  }

  @Override
  public boolean tryLend(long word0, long word1, MemorySegment payload, long offset, int length) {
    return send(word0, word1, payload, offset, length, false, true);
  }

  @Override
  public boolean isLent(long word0) {
    return state == State.OPEN && sender != null && sender.window.isLent(word0);
  }

  @Override
  public void reclaim() {
    if (state == State.OPEN && sender != null) {
      sender.window.reclaim();
    }
  }

  private boolean send(
      long word0,
      long word1,
      MemorySegment payload,
      long offset,
      int length,
      boolean more,
      boolean lent) {
    Sender out = sender;
    if (state != State.OPEN
        || out == null
        || !out.trySend(word0, word1, payload, offset, length, more, lent, received())) {
      return false;
    }
    queueIfPending(out);
    return true;
  }

  private void queueIfPending(Sender out) {
    if (!queued && (out.wantsToWrite() || holdsInput())) {
      queued = true;
      tcp.pending.add(this);
      tcp.wakeIfArmed();
    }
  }

  boolean holdsInput() {
    return stream != null && stream.holdsInput();
  }

  /** Does what was left for this poll. */
  void serve() {
    Sender out = sender;
    if (out == null || connection == null) {
      return;
    }
    tcp.work += out.flush() == 0 ? 0 : 1;
    if (!out.wantsToWrite()) {
      connection.watch().interest(SelectionKey.OP_READ);
      if (state == State.LINGERING) {
        shutOutput(out);
      }
    }
    if (holdsInput()) {
      read();
    }
    queueIfPending(out);
  }

  /** Makes room in the socket a reason to wake. */
  void watchForRoom() {
    if (connection != null && sender != null && sender.wantsToWrite()) {
      connection.watch().interest(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
    }
  }

  void read() {
    ByteStream open = stream;
    FrameDecoder in = decoder;
    Sender out = sender;
    if (open == null || out == null) {
      return;
    }
    try {
      int count =
          in == null ? open.establish() : state == State.OPEN ? in.read(open) : in.discard(open);
      if (count < 0) {
        broke("it closed the connection");
      } else if (count > 0) {
        tcp.work++;
        if (in == null) {
          announce(open);
        } else if (state == State.OPEN && out.owesAck(in.delivered())) {
          // Not in the middle of a frame: each write holds up the socket that the peer is filling.
          out.acknowledge(in.received());
        }
      }
      queueIfPending(out);
    } catch (ProtocolException | SSLException malformed) {
      fail("sent something malformed (" + TcpConnection.reason(malformed) + ")");
    } catch (IOException failure) {
      broke(TcpConnection.reason(failure));
    }
  }

  @Override
  public boolean onAck(int lowHalf) {
    return Objects.requireNonNull(sender).window.acknowledge(lowHalf);
  }

  @Override
  public void onGoodbye() {
    fail("closed the link");
  }

  /** Goes on over a new connection, from the byte that the peer needs next. */
  void attach(TcpConnection next, ByteStream nextStream, long peerReceived, int peerAckEveryBytes) {
    disconnect();
    if (state != State.OPENING && state != State.OPEN) {
      next.close();
      return;
    }
    tcp.work++;
    connection = next;
    stream = nextStream;
    next.watch().onReady(this::read);
    boolean first = state == State.OPENING;
    if (first) {
      sender = new Sender(tcp.settings, peerAckEveryBytes, tcp.counters);
    }
    Sender out = Objects.requireNonNull(sender);
    if (!out.attach(nextStream, peerReceived, received())) {
      fail("cannot resume from byte " + peerReceived);
      return;
    }
    if (first) {
      state = State.OPEN;
    } else {
      tcp.counters.resumes++;
    }
    announce(nextStream);
    queueIfPending(out);
  }

  /** Gives the link to the base once frames can flow, which under TLS takes another round trip. */
  private void announce(ByteStream open) {
    if (!announced && open.established()) {
      announced = true;
      decoder = new FrameDecoder(tcp.events().onOpen(this, connector.rank), this, tcp.counters);
    }
  }

  /** The connection is lost, but perhaps not the peer. */
  void broke(String why) {
    tcp.work++;
    disconnect();
    if (state != State.OPEN) {
      release();
    } else if (!Objects.requireNonNull(sender).window.keeps()) {
      fail("is cut off (" + why + "), and " + TcpSettings.RESUME + " is off");
    } else {
      connector.restore(why);
    }
  }

  /** Ends the link, with words that follow the peer's name. */
  void fail(String what) {
    boolean known =
        (state == State.OPEN || state == State.OPENING) && (announced || connector.opener);
    tcp.work++;
    release();
    if (known) {
      tcp.events().onFailure(this, connector + " " + what);
    }
  }

  @Override
  public void close() {
    Sender out = sender;
    if (state == State.LINGERING) {
      return;
    }
    if (state != State.OPEN || !announced || out == null || connection == null) {
      release();
      return;
    }
    // Closing a socket with unread input resets it, which drops what the kernel has yet to send.
    state = State.LINGERING;
    lingerEndNs = System.nanoTime() + LINGER_NS;
    leave();
    out.sayGoodbye(received());
    shutOutput(out);
    queueIfPending(out);
  }

  private void shutOutput(Sender out) {
    try {
      out.shutIfDrained();
    } catch (IOException alreadyReset) {
      release();
    }
  }

  /** Closes the link now, because the module finishes. */
  void finish() {
    close();
    for (int i = 0; i < LAST_READS && stream != null; i++) {
      int before = tcp.work;
      serve();
      read();
      if (tcp.work == before) {
        break;
      }
    }
    release();
  }

  private void leave() {
    connector.cancel();
    tcp.forget(this);
    if (decoder != null) {
      decoder.stop();
    }
  }

  /**
   * Lets go of the socket. The buffers may be in use further up the stack, and go in {@link
   * #sweep}.
   */
  void release() {
    state = State.RELEASED;
    leave();
    disconnect();
    tcp.hasReleasedLinks = true;
  }

  /** Frees the buffers of a released link, and returns whether it is one. */
  boolean sweep() {
    if (state != State.RELEASED) {
      return false;
    }
    if (decoder != null) {
      decoder.free();
    }
    if (sender != null) {
      sender.window.free();
    }
    decoder = null;
    sender = null;
    return true;
  }

  private void disconnect() {
    if (connection != null) {
      connection.close();
    }
    connection = null;
    stream = null;
    if (sender != null) {
      sender.detach();
    }
  }

  /** Returns whether {@link #tick} has something to do, now or later. */
  boolean needsTick() {
    return state == State.LINGERING
        || connector.needsTick()
        || (decoder != null && decoder.large())
        || (sender != null && (sender.owesIdleAck(received()) || sender.window.large()));
  }

  /** Watches the peer, and gives back the memory of a link that was idle since the last tick. */
  void tick(long nowNs) {
    if (state == State.LINGERING && nowNs - lingerEndNs >= 0) {
      release();
    }
    Sender out = sender;
    FrameDecoder in = decoder;
    if (state != State.OPEN || out == null || in == null) {
      return;
    }
    connector.tick(nowNs);
    long traffic = in.received() + out.writes();
    if (traffic == trafficAtTick) {
      if (out.owesIdleAck(in.received())) {
        out.acknowledge(in.received());
      }
      in.shrink();
      out.window.shrink();
      queueIfPending(out);
    }
    trafficAtTick = traffic;
  }

  boolean opened() {
    return state != State.OPENING;
  }

  boolean connected() {
    return connection != null;
  }

  long received() {
    return decoder == null ? 0 : decoder.received();
  }

  long writes() {
    return sender == null ? 0 : sender.writes();
  }
}
