package io.mca4j.oob.internal.channel;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.link.Peers;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Delivery;
import io.mca4j.oob.internal.match.Matcher;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.wireup.Wireup;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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
  private final Matchers matchers;
  private final Requests requests;
  private final Delivery delivery;
  private final boolean restarted;
  private final Set<Peer> withholding = new LinkedHashSet<>();
  private final @Nullable Channel[] byRank;

  public Channels(
      LocalRank local, Wireup wireup, ProtocolHooks hooks, Matchers matchers, Requests requests) {
    this.local = local;
    this.hooks = hooks;
    this.matchers = matchers;
    this.requests = requests;
    delivery = new Delivery(hooks, requests);
    self = new SelfChannel(local.rank, hooks, matchers, requests, delivery);
    topics = new Topics(local.context);
    restarted = wireup.identity().incarnation() > 0;
    byRank = new Channel[local.size];
    peers = new Peers(local, wireup::card, this::open);
  }

  private Channel open(Peer peer) {
    SendQueue out = new SendQueue(local, peer, peers, hooks, requests);
    ReceiveQueue in = new ReceiveQueue(local, peer, matchers, requests, delivery);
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

  /** Posts a receive, which takes the {@code claimed} message if there is one. */
  public void post(Op receive, @Nullable Arrival claimed) {
    receive.number = nextOrdinal++;
    receive.rank = hooks.onPost(receive.number, receive.rank, receive.tag);
    Matcher matcher = receive.group.matcher;
    Arrival arrival = claimed != null ? claimed : matcher.findArrival(receive.rank, receive.tag);
    if (arrival == null) {
      matcher.post(receive); // With Interceptor.NO_SOURCE it matches nothing.
      expectFrom(receive.rank);
      return;
    }
    arrival.withdraw();
    if (arrival.source == local.rank) {
      self.deliver(arrival, receive);
    } else {
      with(arrival.source).in.deliver(arrival, receive);
    }
  }

  /**
   * Lets go of messages that no receive will match, and gives the offers among them this answer.
   */
  public void drop(List<Arrival> arrivals, int answer) {
    for (Arrival arrival : arrivals) {
      arrival.withdraw();
      local.onLeftover(arrival.envelope());
      if (arrival.source == local.rank) {
        self.discard(arrival);
      } else {
        with(arrival.source).in.discard(arrival, answer);
      }
    }
  }

  void onWithheld(Peer peer) {
    withholding.add(peer);
    if (local.hasFinished()) {
      demand(peer.rank);
    }
  }

  /** Returns whether a peer may have messages that it resends only on {@link #demand}. */
  public boolean anyWithheld() {
    return !withholding.isEmpty();
  }

  /** Asks a source, or all, for some of the messages that it withholds. */
  public void demand(int source) {
    if (anyWithheld()) {
      for (Peer peer : List.copyOf(withholding)) {
        if (source == Oob.ANY_SOURCE || source == peer.rank) {
          withholding.remove(peer);
          peer.control(Frame.DEMAND, 0, 0);
        }
      }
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
    for (Op receive : matchers.receives()) {
      local.onLeftover(receive.envelope());
      requests.fail(receive, new Failure(Kind.BAD_STATE, "This rank has finished."));
    }
    drop(matchers.arrivals(), Frame.REFUSED);
    demand(Oob.ANY_SOURCE);
    for (Peer peer : peers.known()) {
      if (peer.isMet()) {
        peer.control(Frame.BYE, with(peer.rank).out.next, 0);
      }
    }
  }
}
