package example.sample;

import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Carries frames over Unix sockets. An owner-only folder keeps other users out, and each link's
 * greeting other jobs.
 */
final class SampleTransport implements Transport {
  /** Raise it when the bytes on a link change. */
  private static final String WIRE_VERSION = "v=1";

  private final Identity self;
  private final Path socket = Files.createTempDirectory("sample").resolve("socket");
  private final ServerSocketChannel listener =
      ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  private final List<SampleLink> links = new ArrayList<>();

  /** Only await selects: it runs beside poll, which must not block. */
  private final Selector selector = Selector.open();

  SampleTransport(Identity self) throws IOException {
    this.self = self;
    listener
        .bind(UnixDomainSocketAddress.of(socket), 4096)
        .configureBlocking(false)
        .register(selector, SelectionKey.OP_ACCEPT);
  }

  @Override
  public URI contact() {
    return URI.create("sample:" + socket.toUri().getRawPath() + "?" + WIRE_VERSION);
  }

  @Override
  public Optional<String> whyUnreachable(URI contact) {
    if (!WIRE_VERSION.equals(contact.getQuery())) {
      return Optional.of("it has another wire version");
    }
    return Files.exists(Path.of(contact.getPath()))
        ? Optional.empty()
        : Optional.of("its socket is not on this host");
  }

  @Override
  public Link connect(int rank, URI contact) throws IOException {
    return add(SocketChannel.open(UnixDomainSocketAddress.of(contact.getPath())), true);
  }

  private Link add(SocketChannel channel, boolean outgoing) throws IOException {
    links.add(new SampleLink(channel, selector, self, outgoing));
    selector.wakeup(); // An await in progress does not know this channel.
    return links.getLast();
  }

  @Override
  public int poll(LinkEvents events) {
    int work = 0;
    try {
      SocketChannel accepted = listener.accept();
      if (accepted != null) {
        add(accepted, false);
        work++;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    links.removeIf(SampleLink::isClosed);
    // By index, since the base may connect from inside an event.
    for (int i = 0; i < links.size(); i++) {
      work += links.get(i).poll(events);
    }
    return work;
  }

  @Override
  public boolean arm() {
    links.forEach(SampleLink::arm);
    return true;
  }

  @Override
  public void await() {
    try {
      selector.select(_ -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void wakeup() {
    selector.wakeup();
  }

  @Override
  public void finish() {
    links.forEach(SampleLink::close);
    try (listener;
        selector) {
      Files.delete(socket);
      Files.delete(socket.getParent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
