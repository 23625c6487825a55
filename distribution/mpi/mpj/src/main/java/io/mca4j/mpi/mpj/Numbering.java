package io.mca4j.mpi.mpj;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.Mpi;

/** Translates between MPJ Express's ranks and tags and the core's. */
public final class Numbering {
  public static final int UNDEFINED = -1;
  public static final int ANY = -2;
  public static final int PROC_NULL = -3;

  /**
   * Programs use negative tags, often to say "stop". They travel as the tags just below this one,
   * which lies clear of the other favourite, the largest int.
   */
  private static final int NEGATIVE_BASE = 0x7ACF_0000;

  private static final int NEGATIVE_TAGS = 1 << 16;

  /** The last of the tags from 0 up that are all valid. */
  public static final int TAG_UB = NEGATIVE_BASE - NEGATIVE_TAGS - 1;

  private Numbering() {}

  public static int destination(int dest) {
    return dest == PROC_NULL ? Mpi.PROC_NULL : ErrorClass.RANK.nonNegative(dest, "dest");
  }

  public static int source(int source) {
    return switch (source) {
      case ANY -> Mpi.ANY_SOURCE;
      case PROC_NULL -> Mpi.PROC_NULL;
      default -> ErrorClass.RANK.nonNegative(source, "source");
    };
  }

  public static int sendTag(int tag) {
    if (tag == ANY) {
      throw ErrorClass.TAG.error("tag is ANY_TAG (-2), which only a receive or a probe takes.");
    }
    if (tag < -NEGATIVE_TAGS || (tag > TAG_UB && tag < NEGATIVE_BASE)) {
      throw ErrorClass.TAG.error(
          "tag is " + tag + ". Use one from " + -NEGATIVE_TAGS + " to " + TAG_UB + ".");
    }
    return tag < 0 ? NEGATIVE_BASE + tag : tag;
  }

  public static int receiveTag(int tag) {
    return tag == ANY ? Mpi.ANY_TAG : sendTag(tag);
  }

  /** Returns what the program sees for a rank, a count or an index of the core's. */
  public static int shown(int number) {
    return switch (number) {
      case Mpi.ANY_SOURCE -> ANY;
      case Mpi.PROC_NULL -> PROC_NULL;
      case Mpi.UNDEFINED -> UNDEFINED;
      default -> number;
    };
  }

  public static int shownTag(int tag) {
    if (tag == Mpi.ANY_TAG) {
      return ANY;
    }
    return tag > TAG_UB && tag < NEGATIVE_BASE ? tag - NEGATIVE_BASE : tag;
  }
}
