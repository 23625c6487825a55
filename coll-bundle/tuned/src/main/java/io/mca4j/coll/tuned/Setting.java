package io.mca4j.coll.tuned;

import static io.mca4j.coll.tuned.Algorithm.AUTO;
import static io.mca4j.coll.tuned.Algorithm.BINARY;
import static io.mca4j.coll.tuned.Algorithm.BINOMIAL;
import static io.mca4j.coll.tuned.Algorithm.BRUCK;
import static io.mca4j.coll.tuned.Algorithm.CHAIN;
import static io.mca4j.coll.tuned.Algorithm.DISSEMINATION;
import static io.mca4j.coll.tuned.Algorithm.LINEAR;
import static io.mca4j.coll.tuned.Algorithm.PAIRWISE;
import static io.mca4j.coll.tuned.Algorithm.RECURSIVE_DOUBLING;
import static io.mca4j.coll.tuned.Algorithm.REDUCE_SCATTER_ALLGATHER;
import static io.mca4j.coll.tuned.Algorithm.RING;

import io.mca4j.framework.Parameters;
import java.util.List;
import java.util.Locale;

/**
 * The parameters that force an algorithm, and how all parameters are packed into a planner's
 * settings: five bits for the logarithm of the piece size, then three for each of these. Logs hold
 * settings, so a new layout needs a new revision.
 */
@SuppressWarnings({"EnumOrdinal", "ImmutableEnumChecker"}) // the lists are unmodifiable
enum Setting {
  BARRIER(AUTO, DISSEMINATION, BINOMIAL),
  BROADCAST(AUTO, BINOMIAL, BINARY, CHAIN),
  REDUCE(AUTO, BINOMIAL, BINARY, CHAIN),
  ALLREDUCE(AUTO, RECURSIVE_DOUBLING, REDUCE_SCATTER_ALLGATHER, RING, BINOMIAL),
  GATHER(AUTO, LINEAR, BINOMIAL),
  SCATTER(AUTO, LINEAR, BINOMIAL),
  ALLGATHER(AUTO, RECURSIVE_DOUBLING, BRUCK, RING),
  ALLTOALL(AUTO, PAIRWISE, BRUCK),
  REDUCESCATTER(AUTO, PAIRWISE, RECURSIVE_DOUBLING);

  static final String PIECE_SIZE = "coll_tuned_piece_size";
  private static final int PIECE_BITS = 5;
  private static final int BITS = 3;

  final List<Algorithm> choices;

  Setting(Algorithm... choices) {
    this.choices = List.of(choices);
  }

  String key() {
    return "coll_tuned_".concat(name().toLowerCase(Locale.ROOT)).concat("_algorithm");
  }

  static int pack(Parameters parameters) {
    long piece = parameters.size(PIECE_SIZE);
    if (Long.bitCount(piece) > 1) {
      throw parameters.invalid(
          PIECE_SIZE, "is not a power of two. Use " + Long.highestOneBit(piece) + ", or 0.");
    }
    int settings = Long.SIZE - Long.numberOfLeadingZeros(piece);
    for (Setting setting : values()) {
      Algorithm forced = Algorithm.valueOf(parameters.text(setting.key()).toUpperCase(Locale.ROOT));
      settings |= setting.choices.indexOf(forced) << setting.shift();
    }
    return settings;
  }

  /** Returns the size of pieces, or 0 if it is not forced. */
  static long pieceBytes(int settings) {
    return 1L << (settings & ((1 << PIECE_BITS) - 1)) >> 1;
  }

  Algorithm forced(int settings, Algorithm otherwise) {
    Algorithm forced = choices.get(settings >>> shift() & ((1 << BITS) - 1));
    return forced == AUTO ? otherwise : forced;
  }

  private int shift() {
    return PIECE_BITS + ordinal() * BITS;
  }
}
