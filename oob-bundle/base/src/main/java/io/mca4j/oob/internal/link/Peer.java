package io.mca4j.oob.internal.link;

import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.wire.Contacts;
import io.mca4j.oob.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The links to one other rank, and the control frames that wait for one. */
public final class Peer {
  private static final int MAX_NOTES = 16;

  /** How this rank stands with the peer's present incarnation. */
  enum Session {
    UNMET,
    /** A greeting has been exchanged. */
    MET,
    /** Frames may have been lost, so nothing moves until its next incarnation. */
    LOST
  }

  /** A transport of this rank's, and a contact of the peer's for it. */
  record Address(ActiveTransport transport, URI contact) {}

  private record Control(long word0, long word1, MemorySegment payload) {}

  public final int rank;
  public Contacts contacts;

  /** The link that frames to it take. */
  public @Nullable Connection route;

  /** Why it was given up for good. */
  public @Nullable Failure failure;

  /** Why calls last gave up on reaching it; a new object each time. */
  public @Nullable Failure lastGiveUp;

  /** Counts the {@linkplain Frame#isAnswer answers} to its present incarnation. */
  public long answersSent;

  final Peers peers;
  final PeerListener listener;
  final List<Connection> connections = new ArrayList<>();

  /** Those that did not work, until either side's contacts change. */
  final Set<Address> rejected = new HashSet<>();

  final List<String> notes = new ArrayList<>();
  Session session = Session.UNMET;

  /** A link is to be kept up. */
  boolean wanted;

  /** Its links need another look. */
  boolean changed;

  /** In the list of peers with work to do. */
  boolean busy;

  /** Why the session was lost. */
  String loss = "";

  long routelessSinceNs;
  long retryAtNs;
  private final ArrayDeque<Control> controls = new ArrayDeque<>();

  @SuppressWarnings("NullAway") // the listener keeps the reference, and uses it only later
  Peer(Peers peers, int rank, Contacts contacts, Function<Peer, PeerListener> listeners) {
    this.peers = peers;
    this.rank = rank;
    this.contacts = contacts;
    listener = listeners.apply(this);
  }

  /** Returns whether frames have been exchanged, and more can follow. */
  public boolean isMet() {
    return session == Session.MET && failure == null;
  }

  /** Throws if it has failed, or calls have given up on it since {@link #lastGiveUp} was this. */
  public void throwIfGivenUpSince(@Nullable Failure earlier) {
    Failure reason = failure != null ? failure : lastGiveUp != earlier ? lastGiveUp : null;
    if (reason != null) {
      throw reason.exception();
    }
  }

  /** Has a link made, and kept up from now on. */
  public void want() {
    if (!wanted) {
      wanted = true;
      routelessSinceNs = peers.local.nowNs();
      review();
    }
  }

  /** Has the next poll bring its links in line. That counts as work, so no wait sleeps first. */
  void review() {
    changed = true;
    markBusy();
  }

  /** Has the polls pump its listener until that has no backlog. */
  public void markBusy() {
    if (!busy) {
      busy = true;
      peers.busy.add(this);
    }
  }

  void setRoute(@Nullable Connection next) {
    if (next == route) {
      return;
    }
    if (next == null) {
      routelessSinceNs = peers.local.nowNs();
    } else {
      peers.local.context.trace(10, "messages to " + this + " take " + next.transport.name);
    }
    listener.onRouteEnding();
    route = next;
    review();
  }

  public void control(int kind, long number, long word1) {
    control(kind, number, word1, MemorySegment.NULL);
  }

  /** Sends a frame that is not a message, now or as soon as there is a route with room. */
  public void control(int kind, long number, long word1, MemorySegment payload) {
    long word0 = Frame.word(kind, number);
    answersSent += Frame.isAnswer(kind) ? 1 : 0;
    if (route == null || !controls.isEmpty() || !route.send(word0, word1, payload, false)) {
      controls.add(new Control(word0, word1, payload));
      if (route == null) {
        want();
      }
      markBusy();
    }
  }

  public int queuedControls() {
    return controls.size();
  }

  /** Sends the control frames that wait, and then the listener's. Returns how much was sent. */
  int pump(Connection via) {
    int work = 0;
    for (Control frame = controls.peek(); frame != null; frame = controls.peek()) {
      if (!via.send(frame.word0, frame.word1, frame.payload, controls.size() > 1)) {
        return work;
      }
      controls.remove();
      work++;
    }
    return work + listener.pump(via);
  }

  void onRestart() {
    session = Session.UNMET;
    routelessSinceNs = peers.local.nowNs();
    notes.clear();
    controls.clear();
    answersSent = 0;
    listener.onRestart();
    peers.local.observers.forEach(observer -> observer.onRestart(rank));
  }

  void closeLinks(Predicate<Connection> which) {
    connections.stream().filter(which).toList().forEach(Connection::close);
  }

  void note(String note) {
    notes.remove(note);
    if (notes.size() == MAX_NOTES) {
      notes.removeFirst();
    }
    notes.add(note);
  }

  /** Returns the notes as a sentence with a blank in front, or nothing. */
  String tried() {
    return notes.isEmpty() ? "" : " Tried " + String.join("; ", notes) + ".";
  }

  @Override
  public String toString() {
    return "rank " + rank + " on " + contacts.host();
  }
}
