package io.mca4j.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Job;
import io.mca4j.job.Parts;
import io.mca4j.job.Reduction;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A sample sort of 64-bit keys. The checksum adds each key times its place, counted from 1, so it
 * is the same for any number of ranks.
 */
public final class Sort {
  private static final int SAMPLES = 64;

  /** A rank holds its keys, those that it receives, and a copy for merging them. */
  private static final int HEAP_BYTES_PER_KEY = 4 * Long.BYTES;

  private Sort() {}

  public static void main(String[] args) {
    Job job = Job.current();
    Usage usage = new Usage(job, "[-n N] sort KEYS", args).expect(1);
    long total = usage.number(0, "KEYS", 1, 1_000_000_000);
    usage.require(
        total / job.size() * HEAP_BYTES_PER_KEY < Runtime.getRuntime().maxMemory(),
        "so many KEYS do not fit the heap of each rank: use more ranks");
    long[] keys =
        LongStream.range(total * job.rank() / job.size(), total * (job.rank() + 1) / job.size())
            .map(Sort::key)
            .toArray();
    long sumBefore = job.allReduce(LongStream.of(keys).sum(), Reduction.SUM);

    long start = job.clock();
    long[] sorted = sort(job, keys);
    job.barrier();
    long nanos = job.clock() - start;

    long place = ofLowerRanks(job, Operator.SUM, sorted.length, 0);
    long last = sorted.length == 0 ? Long.MIN_VALUE : sorted[sorted.length - 1];
    long previous = ofLowerRanks(job, Operator.MAX, last, Long.MIN_VALUE);
    long checksum = 0;
    long disorder = 0;
    for (long key : sorted) {
      checksum += key * ++place;
      disorder += key < previous ? 1 : 0;
      previous = key;
    }
    long[] sums = {sorted.length, LongStream.of(sorted).sum(), disorder, checksum};
    job.reduce(sums, Reduction.SUM, 0);
    if (job.rank() == 0) {
      if (sums[0] != total || sums[1] != sumBefore || sums[2] != 0) {
        System.err.println("sort: keys were lost, changed or left out of order");
        job.exit(1);
      }
      System.out.printf(
          Locale.ROOT, "keys %d%nchecksum %016x%nseconds %.3f%n", sums[0], sums[3], nanos / 1e9);
    }
  }

  /** Returns this rank's share of all the keys, in order. */
  private static long[] sort(Job job, long[] keys) {
    Arrays.sort(keys);
    long[] samples = new long[SAMPLES];
    Arrays.setAll(
        samples,
        i -> keys.length == 0 ? Long.MAX_VALUE : keys[(int) ((long) i * keys.length / SAMPLES)]);
    long[] allSamples = new long[SAMPLES * job.size()];
    job.allGather(MemorySegment.ofArray(samples), MemorySegment.ofArray(allSamples));
    Arrays.sort(allSamples);

    // Rank r gets the keys from sample r * SAMPLES up to the next rank's.
    int[] outgoing = new int[job.size()];
    int owner = 0;
    for (long key : keys) {
      while (owner + 1 < job.size() && key >= allSamples[(owner + 1) * SAMPLES]) {
        owner++;
      }
      outgoing[owner]++;
    }
    int[] incoming = new int[job.size()];
    job.allToAll(MemorySegment.ofArray(outgoing), MemorySegment.ofArray(incoming));
    long[] share = new long[IntStream.of(incoming).sum()];
    job.allToAll(
        MemorySegment.ofArray(keys),
        Parts.of(JAVA_LONG, outgoing),
        MemorySegment.ofArray(share),
        Parts.of(JAVA_LONG, incoming));
    Arrays.sort(share);
    return share;
  }

  private static long ofLowerRanks(Job job, Operator operator, long own, long onRank0) {
    long[] result = {onRank0};
    job.exclusiveScan(
        MemorySegment.ofArray(new long[] {own}),
        MemorySegment.ofArray(result),
        Operation.of(operator, ElementType.INT64));
    return result[0];
  }

  /** Returns output {@code index} of SplitMix64 from seed 0. */
  private static long key(long index) {
    long z = (index + 1) * 0x9E3779B97F4A7C15L;
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }
}
