package io.mca4j.oob.internal;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.Selected;
import io.mca4j.oob.internal.calls.Membership;
import io.mca4j.oob.internal.link.ActiveTransport;
import io.mca4j.oob.internal.link.Poller;
import io.mca4j.oob.internal.link.SwapChecks;
import io.mca4j.oob.internal.link.TransportWarmUp;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.progress.Progress;
import io.mca4j.oob.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Changes the set of transports under traffic. It runs on the selector's thread. */
record Swaps(
    LocalRank local, SwapChecks checks, Poller poller, Progress progress, Membership membership) {
  private static final long CHECK_NS = 1_000_000;

  void serve(List<Selected<Transport>> modules, boolean forced) {
    List<ActiveTransport> before = progress.exclusively(checks.routes()::serving);
    for (Selected<Transport> module : modules) {
      if (progress.hasThreads() && local.hasJoined() && local.size > 1) {
        module.module().warmUp();
        if (find(module.module()).isEmpty()) {
          TransportWarmUp.run(module.module(), local.rank);
        }
      }
    }
    List<ActiveTransport> after =
        progress.exclusively(() -> modules.stream().map(this::activate).toList());
    Duration timeout = local.settings.swapTimeout();
    if (!forced && !after.containsAll(before) && local.hasJoined()) {
      // Offer old and new together first: the peers may be making the same change just now.
      apply(Stream.concat(after.stream(), before.stream()).distinct().toList());
      Optional<String> stranded = waitFor(timeout, () -> checks.stranded(before, after));
      if (stranded.isPresent()) {
        apply(before);
        throw new McaException(stranded.get());
      }
    }
    apply(after);
    if (!forced) {
      // So that the traffic has moved when the command returns. A slower link still follows.
      waitFor(timeout, checks::connecting)
          .or(() -> progress.exclusively(checks::passedOver))
          .ifPresent(local.context::warn);
    }
  }

  private Optional<ActiveTransport> find(Transport module) {
    return progress.exclusively(() -> poller.find(module));
  }

  private ActiveTransport activate(Selected<Transport> selected) {
    Transport module = selected.module();
    return poller.find(module).orElseGet(() -> poller.add(selected.name(), module, progress));
  }

  private void apply(List<ActiveTransport> transports) {
    if (progress.exclusively(() -> checks.routes().serve(transports))) {
      membership.publish();
    }
    progress.onCallerActive();
  }

  Optional<String> drain(Transport module, Duration timeout) {
    ActiveTransport transport = find(module).orElse(null);
    if (transport == null) {
      return Optional.empty();
    }
    Optional<String> holder = waitFor(timeout, () -> removeUnlessHeld(transport));
    if (holder.isEmpty()) {
      transport.stop();
    }
    return holder;
  }

  private Optional<String> removeUnlessHeld(ActiveTransport transport) {
    Optional<String> holder = checks.holder(transport);
    if (holder.isEmpty()) {
      poller.remove(transport);
    }
    return holder;
  }

  void abandon(Transport module) {
    progress
        .exclusively(() -> poller.find(module).map(poller::remove))
        .ifPresent(ActiveTransport::stop);
  }

  private Optional<String> waitFor(Duration timeout, Supplier<Optional<String>> obstacle) {
    return progress.pollUntilGone(obstacle, timeout, CHECK_NS);
  }

  void close() {
    List<ActiveTransport> all = progress.exclusively(this::shutDown);
    progress.stop();
    all.forEach(ActiveTransport::stop);
  }

  private List<ActiveTransport> shutDown() {
    if (local.hasFinished()) {
      local.phase = LocalRank.Phase.LEFT; // Being shut down is no reason to abort the job.
    }
    String reason = "Messaging on rank " + local.rank + " has been shut down.";
    local.breakDown(new McaException(Kind.BAD_STATE, reason));
    checks.routes().serve(List.of());
    return poller.transports().stream().map(poller::remove).toList();
  }
}
