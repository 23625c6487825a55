package io.mca4j.launcher.profile;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Says in one sentence where a job's time went. */
final class Finding {
  /** Below this share of the time in calls, messaging is not worth a look. */
  private static final double MINOR_SHARE = 0.1;

  /** A rank that computes this many times as long as the others on average holds them up. */
  private static final double IMBALANCE = 1.3;

  private Finding() {}

  static String of(Profile profile) {
    long run = LongStream.of(profile.runNs).sum();
    long inCalls = LongStream.of(profile.inCallsNs).sum();
    if (run == 0) {
      return "No rank got as far as its first call.";
    }
    String share = Units.percent(inCalls, run);
    if (inCalls < MINOR_SHARE * run || profile.sites.isEmpty()) {
      return "The time goes into computing: the ranks spend only "
          + share
          + " of it in messaging calls.";
    }
    int slowest =
        IntStream.range(0, profile.size)
            .boxed()
            .max(Comparator.comparingLong(profile::computeNs))
            .orElseThrow();
    long others = (run - inCalls - profile.computeNs(slowest)) / Math.max(1, profile.size - 1);
    Optional<Profile.Site> where =
        profile.sites.stream()
            .filter(site -> site.causes.containsKey(slowest))
            .max(Comparator.comparingLong(site -> site.causes.getOrDefault(slowest, 0L)));
    if (where.isPresent() && profile.size > 1 && profile.computeNs(slowest) > IMBALANCE * others) {
      return "Rank %s holds the job up: it computes for %s against %s on the other ranks, which wait for it in %s."
          .formatted(
              slowest,
              Units.time(profile.computeNs(slowest)),
              Units.time(others),
              where.get().name);
    }
    return "The ranks spend %s of their time in messaging calls, most of all in %s, and no one rank holds the others up."
        .formatted(share, profile.sites.getFirst().name);
  }
}
