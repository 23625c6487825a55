package io.mca4j.oob.internal;

import io.mca4j.framework.McaContext;
import io.mca4j.mpool.Block;
import io.mca4j.oob.internal.calls.Endpoint;
import io.mca4j.oob.internal.calls.Inspector;
import io.mca4j.oob.internal.calls.Membership;
import io.mca4j.oob.internal.calls.NoticeService;
import io.mca4j.oob.internal.calls.Outcomes;
import io.mca4j.oob.internal.calls.Sleepers;
import io.mca4j.oob.internal.calls.Transfers;
import io.mca4j.oob.internal.calls.Waits;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.link.Poller;
import io.mca4j.oob.internal.link.Routes;
import io.mca4j.oob.internal.link.SwapChecks;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Group;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.RequestBuffers;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Progress;
import io.mca4j.wireup.Wireup;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One rank's messaging: it makes the parts, hands each what it uses, and keeps the outer ones. */
final class Engine {
  final LocalRank local;
  final Poller poller;
  final Progress progress;
  final Endpoint endpoint;
  final NoticeService notices;
  final Inspector inspector;
  final Recovery recovery;
  final Swaps swaps;

  /** With {@code whileWaiting} there are no threads: a waiting call runs it between polls. */
  Engine(
      McaContext context,
      Wireup wireup,
      Function<MemorySegment, @Nullable Block> retain,
      Supplier<String> absentTransports,
      LongSupplier clockNs,
      int hostCpus,
      @Nullable Runnable whileWaiting) {
    local = new LocalRank(context, wireup, clockNs);
    ProtocolHooks hooks = new ProtocolHooks(local);
    Matchers matchers = new Matchers();
    Requests requests = new Requests(local, new RequestBuffers(retain));
    Channels channels = new Channels(local, wireup, hooks, matchers, requests);
    Routes routes = new Routes(channels.peers, wireup.identity());
    poller = new Poller(channels.peers, routes, whileWaiting == null);
    int crowding = Math.ceilDiv(wireup.identity().localSize(), hostCpus);
    progress = new Progress(local, poller, requests, crowding, whileWaiting);
    Sleepers sleepers = new Sleepers(local);
    int incarnation = wireup.identity().incarnation();
    inspector = new Inspector(local, hooks, matchers, channels, progress, sleepers, incarnation);
    Waits waits = new Waits(local, requests, channels, progress, sleepers);
    notices = new NoticeService(local, channels, progress, waits);
    recovery = new Recovery(local, hooks, matchers, requests, channels, progress);
    Membership membership =
        new Membership(local, wireup, hooks, routes, notices, recovery::restore, absentTransports);

    Outcomes outcomes = new Outcomes(local, hooks, requests, progress, waits);
    Transfers transfers =
        new Transfers(local, matchers, requests, channels, progress, waits, new Op(), new Op());
    endpoint =
        new Endpoint(membership, transfers, outcomes, Group.world(matchers.of(0), local.size));
    swaps = new Swaps(local, new SwapChecks(channels.peers, routes), poller, progress, membership);
  }
}
