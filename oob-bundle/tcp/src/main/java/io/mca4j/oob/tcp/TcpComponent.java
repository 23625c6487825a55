package io.mca4j.oob.tcp;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wiring;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Offers TCP between any two ranks. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "oob", name = "tcp")
@ServiceRanking(30)
@Param(
    key = TcpSettings.IF_INCLUDE,
    type = Param.Type.LIST,
    level = 1,
    help =
        "The interfaces to listen on, by name (eth0) or subnet (10.1.0.0/16, fd00::/64), best"
            + " first. Empty means all but loopback. A job on one host uses only loopback.")
@Param(
    key = TcpSettings.IF_EXCLUDE,
    type = Param.Type.LIST,
    level = 1,
    help =
        "The interfaces not to listen on, by name or subnet. It cannot be combined with"
            + " oob_tcp_if_include.")
@Param(
    key = TcpSettings.PORT_RANGE,
    type = Param.Type.TEXT,
    level = 2,
    help =
        "The ports to listen on, such as 5000-5099: one for each rank on a host, and as many again"
            + " for a live upgrade. Empty means any free port.")
@Param(
    key = TcpSettings.TLS,
    type = Param.Type.BOOL,
    byDefault = "false",
    level = 2,
    help =
        "Whether to encrypt and protect all traffic with TLS 1.3. The job's secret vouches for the"
            + " keys, so no certificates are needed.")
@Param(
    key = TcpSettings.PEER_TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "30s",
    min = "4s",
    max = "12h",
    level = 3,
    help =
        "A peer whose host has gone silent is reported within this time. Outages of under half of"
            + " it are survived. A paused process is not silent.")
@Param(
    key = TcpSettings.HANDSHAKE_TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "5s",
    min = "100ms",
    max = "10m",
    level = 5,
    help = "How long an incoming connection has to prove that it belongs to the job.")
@Param(
    key = TcpSettings.ANSWER_TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "10m",
    min = "1s",
    max = "12h",
    level = 5,
    help =
        "How long a new link waits at an address that accepts the connection and then says nothing,"
            + " as a paused process does.")
@Param(
    key = TcpSettings.RESUME,
    type = Param.Type.BOOL,
    byDefault = "true",
    help =
        "Whether to keep a copy of unacknowledged bytes, so that a broken connection resumes."
            + " Without it a break fails the link.")
@Param(
    key = TcpSettings.WINDOW,
    type = Param.Type.SIZE,
    byDefault = "3m",
    min = "64k",
    max = "256m",
    help =
        "The most bytes that a link keeps unacknowledged. It should exceed the network's bandwidth"
            + " times its round trip.")
@Param(
    key = TcpSettings.MAX_FRAME,
    type = Param.Type.SIZE,
    byDefault = "1m",
    min = "8k",
    max = "1m",
    level = 5,
    help =
        "The largest piece in which a message travels. A third of oob_tcp_window is used if that"
            + " is less.")
@Param(
    key = TcpSettings.EAGER_LIMIT,
    type = Param.Type.SIZE,
    byDefault = "64k",
    min = "1k",
    max = "1m",
    help =
        "The longest message that is sent before its receive is known to be posted, up to the size"
            + " of a frame.")
public final class TcpComponent implements McaComponent<Transport> {
  private final Wiring wiring;

  /** Takes the service that knows this rank and the job's secret. */
  @Activate
  public TcpComponent(@Reference Wiring wiring) {
    this.wiring = wiring;
  }

  @Override
  public Answer query(McaContext context) {
    return TcpSettings.read(context.parameters(), wiring.identity()).addresses().isEmpty()
        ? new Answer.Declined(
            "this host has no interface to listen on; see " + TcpSettings.IF_INCLUDE)
        : new Answer.Available();
  }

  @Override
  public Transport open(McaContext context) {
    Identity self = wiring.identity();
    Interfaces.warnOfIdleInclude(context, self);
    return new TcpTransport(self, TcpSettings.read(context.parameters(), self), context::warn);
  }
}
