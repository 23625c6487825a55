package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.mpj.Numbering;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An ordered set of the job's ranks. */
public class Group implements Freeable {
  /** The {@link #code} of {@link MPI#GROUP_EMPTY}. */
  public static final int EMPTY = 3;

  public int code;

  /** Always null. */
  public mpjdev.@Nullable Group mpjdevGroup;

  private final @Nullable MpiGroup core;

  /** Makes a null group. */
  public Group(mpjdev.@Nullable Group none) {
    core = null;
  }

  Group(@Nullable MpiGroup core, int code) {
    this.core = core;
    this.code = code;
  }

  static Group of(Supplier<MpiGroup> group) {
    return new Group(Calls.call(group), 0);
  }

  static MpiGroup core(@Nullable Group group) {
    return ErrorClass.GROUP.nonNull(group == null ? null : group.core, "group");
  }

  static int shown(MpiGroup.Likeness likeness) {
    return switch (likeness) {
      case IDENT -> MPI.IDENT;
      case CONGRUENT -> MPI.CONGRUENT;
      case SIMILAR -> MPI.SIMILAR;
      case UNEQUAL -> MPI.UNEQUAL;
    };
  }

  public int Size() throws MPIException {
    return Calls.call(() -> core(this).size());
  }

  public int Rank() throws MPIException {
    return Calls.call(() -> Numbering.shown(core(this).rank()));
  }

  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2)
      throws MPIException {
    return Calls.call(
        () -> {
          int[] ranks =
              Arrays.stream(ErrorClass.ARG.nonNull(ranks1, "ranks1"))
                  .map(Numbering::destination)
                  .toArray();
          return Arrays.stream(core(group1).translate(ranks, core(group2)))
              .map(Numbering::shown)
              .toArray();
        });
  }

  public static int Compare(Group group1, Group group2) throws MPIException {
    return Calls.call(() -> shown(core(group1).compare(core(group2))));
  }

  public static Group Union(Group group1, Group group2) throws MPIException {
    return of(() -> core(group1).union(core(group2)));
  }

  public static Group Intersection(Group group1, Group group2) throws MPIException {
    return of(() -> core(group1).intersection(core(group2)));
  }

  public static Group Difference(Group group1, Group group2) throws MPIException {
    return of(() -> core(group1).difference(core(group2)));
  }

  public Group Incl(int[] ranks) throws MPIException {
    return of(() -> core(this).include(ranks));
  }

  public Group Excl(int[] ranks) throws MPIException {
    return of(() -> core(this).exclude(ranks));
  }

  public Group Range_incl(int[][] ranges) throws MPIException {
    return of(() -> core(this).includeRanges(ranges));
  }

  public Group Range_excl(int[][] ranges) throws MPIException {
    return of(() -> core(this).excludeRanges(ranges));
  }

  /** Does nothing: a group holds only memory. */
  @Override
  public void free() {}

  /** Does nothing. */
  @Override
  @SuppressWarnings({"removal", "Finalize"}) // programs call it
  public void finalize() throws MPIException {}
}
