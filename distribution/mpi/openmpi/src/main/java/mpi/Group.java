package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiGroup;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An ordered set of ranks. */
public final class Group implements Freeable {
  private @Nullable MpiGroup core;

  Group(MpiGroup core) {
    this.core = core;
  }

  static MpiGroup core(@Nullable Group group) {
    return ErrorClass.GROUP.nonNull(group == null ? null : group.core, "group");
  }

  static int code(MpiGroup.Likeness likeness) {
    return switch (likeness) {
      case IDENT -> MPI.IDENT;
      case CONGRUENT -> MPI.CONGRUENT;
      case SIMILAR -> MPI.SIMILAR;
      case UNEQUAL -> MPI.UNEQUAL;
    };
  }

  private static Group create(Supplier<MpiGroup> constructor) throws MPIException {
    return new Group(Calls.call(constructor));
  }

  public int getSize() throws MPIException {
    return Calls.call(() -> core(this).size());
  }

  public int getRank() throws MPIException {
    return Calls.call(() -> core(this).rank());
  }

  @Override
  public void free() throws MPIException {
    Calls.call(() -> core(this));
    if (this != MPI.GROUP_EMPTY) {
      core = null;
    }
  }

  public boolean isNull() {
    return core == null;
  }

  public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
    return Calls.call(() -> core(group1).translate(ranks1, core(group2)));
  }

  public static int compare(Group group1, Group group2) throws MPIException {
    return Calls.call(() -> code(core(group1).compare(core(group2))));
  }

  public static Group union(Group group1, Group group2) throws MPIException {
    return create(() -> core(group1).union(core(group2)));
  }

  public static Group intersection(Group group1, Group group2) throws MPIException {
    return create(() -> core(group1).intersection(core(group2)));
  }

  public static Group difference(Group group1, Group group2) throws MPIException {
    return create(() -> core(group1).difference(core(group2)));
  }

  public Group incl(int[] ranks) throws MPIException {
    return create(() -> core(this).include(ranks));
  }

  public Group excl(int[] ranks) throws MPIException {
    return create(() -> core(this).exclude(ranks));
  }

  public Group rangeIncl(int[][] ranges) throws MPIException {
    return create(() -> core(this).includeRanges(ranges));
  }

  public Group rangeExcl(int[][] ranges) throws MPIException {
    return create(() -> core(this).excludeRanges(ranges));
  }
}
