package io.mca4j.oob.tcp;

import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The module: decides what each poll looks at, and when a sleeping base must wake. */
final class TcpTransport implements Transport {
  /** Up to this many links, reading each is quicker than asking which to read. */
  private static final int DIRECT_LINKS = 3;

  /** While links are read directly, every so many polls look at listeners and timers. */
  private static final int POLLS_PER_ROUND = 64;

  /** How often timers are looked at while handshakes are under way. */
  private static final long HANDSHAKE_TICK_NS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LONGEST_LINK_TICK_NS = TimeUnit.SECONDS.toNanos(2);

  private final Identity self;
  private final TcpSettings settings;
  private final Consumer<String> warn;
  private final TcpCounters counters = new TcpCounters();
  private final long linkTickNs;
  private @Nullable TcpContext tcp;
  private @Nullable Listeners listeners;
  private int pollsToRound;
  private long nextLinkTickNs = System.nanoTime();
  private long nextHandshakeTickNs = System.nanoTime();

  /** Set by the sleeping thread: the next poll must look at everything. */
  private volatile boolean woken;

  TcpTransport(Identity self, TcpSettings settings, Consumer<String> warn) {
    this.warn = warn;
    this.self = self;
    this.settings = settings;
    linkTickNs = Math.min(LONGEST_LINK_TICK_NS, settings.peerTimeoutNs() / 16);
  }

  @Override
  public void init() throws IOException {
    TcpContext made = new TcpContext(self, settings, counters, new Reactor());
    try {
      listeners = new Listeners(made, warn);
      List<InetSocketAddress> bound = listeners.bind();
      // The id need only differ from that of this rank's other modules, so no secure source is
      // loaded.
      long id = ThreadLocalRandom.current().nextLong();
      made.contact = new Contact(id, self.host(), settings.tls(), bound);
    } catch (IOException | RuntimeException failure) {
      made.reactor.close();
      throw failure;
    }
    tcp = made;
  }

  @Override
  public void warmUp() {
    Handshake.warmUp();
  }

  private TcpContext tcp() {
    return Objects.requireNonNull(tcp, "init has not run");
  }

  private Listeners listeners() {
    return Objects.requireNonNull(listeners);
  }

  @Override
  public URI contact() {
    return tcp().contact().uri();
  }

  @Override
  public Optional<String> whyUnreachable(URI contact) {
    try {
      return Contact.parse(contact).tls() == settings.tls()
          ? Optional.empty()
          : Optional.of(
              "%s is %s here and %s there; give every rank the same value"
                  .formatted(TcpSettings.TLS, settings.tls(), !settings.tls()));
    } catch (IllegalArgumentException unusable) {
      return Optional.of(String.valueOf(unusable.getMessage()));
    }
  }

  @Override
  public Link connect(int rank, URI contact) throws IOException {
    Optional<String> why = whyUnreachable(contact);
    if (why.isPresent()) {
      throw new IOException(why.get());
    }
    pollsToRound = 0;
    return tcp().open(rank, Contact.parse(contact));
  }

  @Override
  public int poll(LinkEvents events) {
    TcpContext shared = tcp();
    shared.events = events;
    shared.armed = false;
    shared.work = 0;
    serve(shared);
    List<TcpLink> links = shared.links;
    if (--pollsToRound <= 0 || woken || links.size() > DIRECT_LINKS) {
      round(shared);
    } else {
      for (int i = 0; i < links.size(); i++) {
        links.get(i).read();
      }
    }
    // What the sinks sent with "more" in this poll should not wait for another.
    if (shared.work > 0) {
      serve(shared);
    }
    removeReleased(shared);
    return shared.work;
  }

  private static void serve(TcpContext shared) {
    for (int left = shared.pending.size(); left > 0; left--) {
      TcpLink link = shared.pending.remove();
      link.queued = false;
      link.serve();
    }
  }

  private void round(TcpContext shared) {
    if (woken) {
      woken = false;
    }
    shared.reactor.dispatch();
    long nowNs = System.nanoTime();
    if (nowNs - nextLinkTickNs >= 0) {
      nextLinkTickNs = nowNs + linkTickNs;
      for (int i = 0; i < shared.links.size(); i++) {
        shared.links.get(i).tick(nowNs);
      }
    }
    boolean handshaking = handshaking(shared);
    if (handshaking) {
      nextHandshakeTickNs = nowNs + HANDSHAKE_TICK_NS;
      listeners().tick(nowNs);
      for (int i = 0; i < shared.dials.size(); i++) {
        shared.dials.get(i).tick(nowNs);
      }
      shared.dials.removeIf(Dial::over);
    }
    pollsToRound = handshaking && shared.work > 0 ? 0 : POLLS_PER_ROUND;
  }

  private boolean handshaking(TcpContext shared) {
    return !shared.dials.isEmpty() || listeners().busy();
  }

  private static void removeReleased(TcpContext shared) {
    if (shared.hasReleasedLinks) {
      shared.hasReleasedLinks = false;
      shared.links.removeIf(TcpLink::sweep);
    }
    shared.reactor.settle();
  }

  @Override
  public boolean arm() {
    TcpContext shared = tcp();
    boolean ready = false;
    boolean needsTick = false;
    for (int i = 0; i < shared.links.size(); i++) {
      TcpLink link = shared.links.get(i);
      link.watchForRoom();
      ready |= link.holdsInput();
      needsTick |= link.needsTick();
    }
    boolean handshaking = handshaking(shared);
    long dueNs = handshaking ? nextHandshakeTickNs : nextLinkTickNs;
    shared.reactor.wakeAt(handshaking || needsTick, dueNs);
    removeReleased(shared);
    if (ready
        || shared.reactor.anyReady()
        || ((handshaking || needsTick) && System.nanoTime() - dueNs >= 0)) {
      pollsToRound = 0;
      return false;
    }
    shared.armed = true;
    return true;
  }

  @Override
  public void await() {
    tcp().reactor.await();
    woken = true;
  }

  @Override
  public void wakeup() {
    tcp().reactor.wakeup();
  }

  @Override
  public void finish() {
    TcpContext shared = tcp();
    shared.links.forEach(TcpLink::finish);
    shared.links.removeIf(TcpLink::sweep);
    shared.reactor.close();
  }

  @Override
  public Map<String, Long> counters() {
    return counters.snapshot();
  }
}
