package io.mca4j.oob.internal.link;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.wire.Contacts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The other ranks. Each is made on first use, from its card. */
public final class Peers {
  final LocalRank local;

  /** Those that the next poll has work for. */
  final ArrayDeque<Peer> busy = new ArrayDeque<>();

  private final IntFunction<String> cards;
  private final Function<Peer, PeerListener> listeners;
  private final @Nullable Peer[] byRank;
  private final List<Peer> known = new ArrayList<>();

  /** Counts the polls. */
  public long polls;

  /** A transport may hold frames back until the next poll. */
  public boolean heldBack;

  public Peers(LocalRank local, IntFunction<String> cards, Function<Peer, PeerListener> listeners) {
    this.local = local;
    this.cards = cards;
    this.listeners = listeners;
    byRank = new Peer[local.size];
  }

  public Peer get(int rank) {
    Peer peer = byRank[rank];
    return peer != null ? peer : add(rank, parse(rank, cards.apply(rank)));
  }

  /** For a rank that has failed. A job that ends may hand out no more cards. */
  public Peer getFailed(int rank) {
    try {
      return get(rank);
    } catch (McaException _) {
      return add(rank, new Contacts(0, 0, false, "an unknown host", "", List.of()));
    }
  }

  private Peer add(int rank, Contacts contacts) {
    Peer peer = new Peer(this, rank, contacts, listeners);
    byRank[rank] = peer;
    known.add(peer);
    return peer;
  }

  Contacts parse(int rank, String card) {
    try {
      return Contacts.parse(card);
    } catch (IllegalArgumentException e) {
      throw new McaException(
          Kind.PEER_FAILED,
          "Rank %s cannot talk to rank %s: %s".formatted(local.rank, rank, e.getMessage()));
    }
  }

  public List<Peer> known() {
    return List.copyOf(known);
  }

  public List<Peer> all() {
    return IntStream.range(0, local.size).filter(local::isPeer).mapToObj(this::get).toList();
  }
}
