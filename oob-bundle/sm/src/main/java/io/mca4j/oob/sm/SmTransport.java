package io.mca4j.oob.sm;

import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Makes and accepts links, polls them, and sleeps on its doorbell. */
@SuppressWarnings("MustBeClosedChecker") // each link closes its arena
final class SmTransport implements Transport {
  static final int WIRE_VERSION = 2;

  private static final long SHORT_SLEEP_NS = 2_000_000;
  private static final long LONG_SLEEP_SECONDS = 1;

  private static final long PEER_CHECK_NS = 1_000_000_000;

  private final SharedFiles folder;
  private final Identity identity;
  private final IntSupplier ringBytes;
  final LoanReader.Use singleCopy;
  private final Arena arena = Arena.ofShared();
  private final MemorySegment shortSleep =
      arena.allocateFrom(ValueLayout.JAVA_LONG, 0, SHORT_SLEEP_NS);
  private final MemorySegment longSleep =
      arena.allocateFrom(ValueLayout.JAVA_LONG, LONG_SLEEP_SECONDS, 0);
  // Names need only be unique: the files' owner and mode keep others out.
  private final SplittableRandom ids =
      new SplittableRandom(System.nanoTime() ^ ProcessHandle.current().pid() << 40);
  private final long id = nextId();

  @SuppressWarnings("NullAway.Init") // set by init
  private Doorbell doorbell;

  private boolean watchesDeaths;
  private @Nullable Process sweeper;
  private @Nullable MemorySegment scratch;
  private volatile long peersCheckedNs = System.nanoTime();
  private SmLink[] links = {};
  private int signalsSeen;
  private boolean lookAgain;
  private volatile boolean woken;

  /** The ticket that has outlasted a sleep, so that no peer can miss it. Only await uses it. */
  private int seenTicket;

  /** {@code ringBytes} is asked for each new link, since other jobs take room meanwhile. */
  SmTransport(
      SharedFiles folder, Identity identity, IntSupplier ringBytes, LoanReader.Use singleCopy) {
    this.singleCopy = singleCopy;
    this.folder = folder;
    this.identity = identity;
    this.ringBytes = ringBytes;
  }

  /** Has this module notice dead peers and clean up after its own death. It comes before init. */
  SmTransport watchDeaths(boolean wanted) {
    watchesDeaths = wanted;
    return this;
  }

  private long nextId() {
    return ids.nextLong(1, Long.MAX_VALUE);
  }

  @Override
  public void init() throws IOException {
    folder.sweep();
    try {
      sweeper = watchesDeaths ? folder.startSweeper() : null;
      doorbell = Doorbell.create(folder.doorbell(identity.rank(), id), arena);
    } catch (IOException e) {
      dismissSweeper();
      arena.close();
      throw e;
    }
  }

  @Override
  public URI contact() {
    return URI.create("sm:" + WIRE_VERSION + "." + identity.rank() + "." + Long.toHexString(id));
  }

  private Path doorbellOf(URI contact) throws IOException {
    String[] parts = contact.getSchemeSpecificPart().split("\\.", -1);
    try {
      if (parts.length == 3 && Integer.parseInt(parts[0]) == WIRE_VERSION) {
        return folder.doorbell(Integer.parseInt(parts[1]), Long.parseLong(parts[2], 16));
      }
    } catch (NumberFormatException _) {
      // It gets the same answer as another version.
    }
    throw new IOException(contact + " is not of sm's wire version " + WIRE_VERSION);
  }

  @Override
  public Optional<String> whyUnreachable(URI contact) {
    try {
      return Files.isWritable(doorbellOf(contact))
          ? Optional.empty()
          : Optional.of("its shared memory cannot be seen from here");
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public Link connect(int rank, URI contact) throws IOException {
    long linkId = nextId();
    Path path = folder.link(linkId);
    Arena linkArena = Arena.ofShared();
    try {
      Doorbell peer = Doorbell.attach(doorbellOf(contact), linkArena);
      LinkFile file = LinkFile.create(path, ringBytes.getAsInt(), identity.rank(), id, linkArena);
      SmLink link = new SmLink(this, linkArena, path, file, peer, rank);
      link.request(linkId);
      return add(link);
    } catch (IOException e) {
      SharedFiles.remove(path);
      linkArena.close();
      throw e;
    }
  }

  private void accept(long linkId) throws IOException {
    Path path = folder.link(linkId);
    Arena linkArena = Arena.ofShared();
    try {
      LinkFile file = LinkFile.attach(path, linkArena);
      Doorbell peer =
          Doorbell.attach(folder.doorbell(file.makerRank(), file.makerDoorbell()), linkArena);
      add(new SmLink(this, linkArena, path, file, peer, file.makerRank()));
    } catch (IOException e) {
      linkArena.close();
      throw e;
    }
  }

  private SmLink add(SmLink link) {
    links = Arrays.copyOf(links, links.length + 1);
    links[links.length - 1] = link;
    lookAgain();
    return link;
  }

  MemorySegment scratch() {
    if (scratch == null) {
      scratch = arena.allocate(Loans.MAX_PIECE_BYTES);
    }
    return scratch;
  }

  void lookAgain() {
    lookAgain = true;
  }

  @Override
  public int poll(LinkEvents events) {
    int work = lookAgain || doorbell.signals() != signalsSeen ? review(events) : 0;
    for (SmLink link : links) {
      work += link.poll(events);
    }
    return work;
  }

  private int review(LinkEvents events) {
    signalsSeen = doorbell.signals();
    doorbell.answerRequests(this::accept);
    lookAgain = false;
    for (SmLink link : links) {
      link.report(events);
    }
    if (isPeerCheckDue()) {
      peersCheckedNs = System.nanoTime();
      for (SmLink link : links) {
        link.checkPeer(doorbell, events);
      }
    }
    links = Arrays.stream(links).filter(link -> !link.unmapIfClosed()).toArray(SmLink[]::new);
    return 1;
  }

  /**
   * A peer looks at the flags set here without a fence after its own store, since a fence would
   * halve the message rate. So it may miss a flag that is set at that very moment. The first sleep
   * after setting one is therefore short; the flag stays set, and later sleeps are safe.
   */
  @Override
  public boolean arm() {
    boolean asked = false;
    for (SmLink link : links) {
      asked |= link.askForRoom();
    }
    if (!doorbell.arm() && asked) {
      // A long sleep may be in progress, and the next ticket starts with a short one.
      doorbell.wake();
    }
    boolean idle = !lookAgain && doorbell.signals() == signalsSeen;
    for (SmLink link : links) {
      idle &= !link.hasWork();
    }
    return idle;
  }

  @Override
  public void await() {
    int ticket = doorbell.ticket();
    if (!woken && doorbell.sleep(ticket, ticket == seenTicket ? longSleep : shortSleep)) {
      seenTicket = ticket;
    }
    woken = false;
    if (isPeerCheckDue()) {
      doorbell.signal(); // The next poll then reviews the links, and no other poll pays for it.
    }
  }

  private boolean isPeerCheckDue() {
    return watchesDeaths && System.nanoTime() - peersCheckedNs > PEER_CHECK_NS;
  }

  @Override
  public void wakeup() {
    woken = true;
    doorbell.wake();
  }

  @Override
  public Map<String, Long> counters() {
    return Map.of("links", (long) links.length);
  }

  @Override
  public void finish() {
    doorbell.close();
    doorbell.answerRequests(this::accept);
    for (SmLink link : links) {
      link.close();
      link.unmapIfClosed();
    }
    links = new SmLink[0];
    SharedFiles.remove(folder.doorbell(identity.rank(), id));
    arena.close();
    folder.sweep();
    dismissSweeper();
  }

  private void dismissSweeper() {
    try {
      if (sweeper != null) {
        // Not onExit, which needs a free thread in the common pool, and the program may hold them
        // all.
        sweeper.destroyForcibly().waitFor();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
