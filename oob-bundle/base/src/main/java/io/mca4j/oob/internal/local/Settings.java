package io.mca4j.oob.internal.local;

import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.framework.Parameters;
import java.time.Duration;

/** The base's parameters. */
@Param(
    key = "oob_base_credit",
    type = Param.Type.SIZE,
    byDefault = "8m",
    min = "1k",
    max = "1g",
    level = 5,
    help =
        "How many bytes of one peer's messages a rank buffers ahead of their receives. Past it,"
            + " each send waits for its receive.")
@Param(
    key = "oob_base_max_requests",
    type = Param.Type.INT,
    byDefault = "1000000",
    min = "1",
    level = 6,
    help = "How many non-blocking sends and receives may be incomplete at once.")
@Param(
    key = "oob_base_route_timeout",
    type = Param.Type.DURATION,
    byDefault = "20s",
    min = "100ms",
    max = "24h",
    level = 3,
    help = "How long calls wait for a transport that reaches their peer before they fail.")
@Param(
    key = "oob_base_restart_timeout",
    type = Param.Type.DURATION,
    byDefault = "120s",
    min = "100ms",
    max = "24h",
    level = 4,
    help = "In a logged job, how long calls wait for a lost peer to come back before they fail.")
@Param(
    key = "oob_base_swap_timeout",
    type = Param.Type.DURATION,
    byDefault = "5s",
    min = "100ms",
    max = "24h",
    level = 4,
    help =
        "How long a change of transports waits for every peer to be reachable the new way before it"
            + " is refused.")
public record Settings(
    long creditBytes,
    int maxRequests,
    Duration routeTimeout,
    Duration restartTimeout,
    Duration swapTimeout,
    boolean threadMultiple) {
  static Settings read(McaContext context) {
    Parameters parameters = context.parameters();
    return new Settings(
        parameters.size("oob_base_credit"),
        parameters.integer("oob_base_max_requests"),
        parameters.duration("oob_base_route_timeout"),
        parameters.duration("oob_base_restart_timeout"),
        parameters.duration("oob_base_swap_timeout"),
        context.threadMultiple());
  }
}
