package io.mca4j.oob.internal.channel;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.link.Peers;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Delivery;
import io.mca4j.oob.internal.match.Matcher;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.wireup.Wireup;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The channel to each rank. A receive is posted here, since it may match a message of any. */
public final class Channels {
  public final Peers peers;
  public final SelfChannel self;
  public final Topics topics;

  /** The ordinal of the next receive. */
  public long nextOrdinal;

  /** Why a rank that had not finished was given up, which a wait for any source cannot outlast. */
  public @Nullable Failure peerFailure;

  private final LocalRank local;
  private final ProtocolHooks hooks;
  private final Matcher matcher;
  private final Requests requests;
  private final Delivery delivery;
  private final boolean restarted;
  private final @Nullable Channel[] byRank;

  public Channels(
      LocalRank local, Wireup wireup, ProtocolHooks hooks, Matcher matcher, Requests requests) {
    this.local = local;
    this.hooks = hooks;
    this.matcher = matcher;
    this.requests = requests;
    delivery = new Delivery(hooks, requests);
    self = new SelfChannel(local.rank, hooks, matcher, requests, delivery);
    topics = new Topics(local.context);
    restarted = wireup.identity().incarnation() > 0;
    byRank = new Channel[local.size];
    peers = new Peers(local, wireup::card, this::open);
  }

  private Channel open(Peer peer) {
    SendQueue out = new SendQueue(local, peer, peers, hooks, requests);
    ReceiveQueue in = new ReceiveQueue(local, peer, matcher, requests, delivery);
    Channel channel = new Channel(this, peer, out, in);
    byRank[peer.rank] = channel;
    return channel;
  }

  public Channel with(int rank) {
    Channel channel = byRank[rank];
    return channel != null ? channel : Objects.requireNonNull(byRank[peers.get(rank).rank]);
  }

  /** A link lets this rank hear that the source has finished, and lets the source resend. */
  public void expectFrom(int source) {
    if (local.isPeer(source)) {
      with(source).peer.want();
    }
  }

  public void post(Op receive) {
    receive.number = nextOrdinal++;
    receive.rank = hooks.onPost(receive.number, receive.rank, receive.tag);
    Arrival arrival = matcher.findArrival(receive.rank, receive.tag);
    if (arrival == null) {
      matcher.post(receive); // With Interceptor.NO_SOURCE it matches nothing.
      expectFrom(receive.rank);
      return;
    }
    matcher.release(arrival);
    if (arrival.source == local.rank) {
      self.deliver(arrival, receive);
    } else {
      with(arrival.source).in.deliver(arrival, receive);
    }
  }

  void onGreeting(Channel channel) {
    Peer peer = channel.peer;
    if (hooks.isLogged()) {
      peer.control(Frame.RESUME, channel.in.expected, channel.in.seen());
    }
    if (local.hasFinished()) {
      peer.control(Frame.BYE, channel.out.next, 0);
    }
    if (restarted || peer.contacts.incarnation() > 0) {
      hooks.tell(interceptor -> interceptor.onReconnect(peer.rank));
    }
  }

  /** This rank sends and receives no more: no other may go on waiting for it. */
  public void finish() {
    for (Op receive : matcher.receives()) {
      requests.fail(receive, new Failure(Kind.BAD_STATE, "This rank has finished."));
    }
    for (Arrival arrival : matcher.arrivals()) {
      matcher.release(arrival);
      if (arrival.source != local.rank) {
        with(arrival.source).in.discard(arrival, Frame.REFUSED);
      }
    }
    for (Peer peer : peers.known()) {
      if (peer.isMet()) {
        peer.control(Frame.BYE, with(peer.rank).out.next, 0);
      }
    }
  }
}
