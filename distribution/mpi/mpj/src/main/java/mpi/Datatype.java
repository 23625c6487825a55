package mpi;

import io.mca4j.mpi.core.Element;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which elements of an array a call uses. All are of one kind, and sizes, bounds and displacements
 * count them, not bytes. A type is ready for use without {@link #Commit}.
 */
public abstract class Datatype implements Freeable {
  private static final int NO_BASE_TYPE = -1;

  /** MPJ Express's number for the kind of element. */
  public int baseType;

  private final @Nullable MpiType core;

  /** The only subclass: MPJ Express declares this one abstract. */
  private static final class Defined extends Datatype {
    Defined(@Nullable MpiType core, int baseType) {
      super(core, baseType);
    }
  }

  /** Makes a null datatype. */
  public Datatype() {
    core = null;
  }

  private Datatype(@Nullable MpiType core, int baseType) {
    this.core = core;
    this.baseType = baseType;
  }

  static Datatype of(@Nullable MpiType core, int baseType) {
    if (core != null) {
      core.commit();
    }
    return new Defined(core, baseType);
  }

  static MpiType core(@Nullable Datatype type) {
    return ErrorClass.TYPE.nonNull(type == null ? null : type.core, "datatype");
  }

  /** Returns the bytes in one element. */
  static int unit(MpiType type) {
    Element element = type.element();
    return element == null ? 1 : element.bytes();
  }

  public int getType() {
    return baseType;
  }

  /** Returns the bytes of data in one item, or 0 for objects. */
  public int getByteSize() {
    return core == null || core.holdsObjects() ? 0 : (int) core.size();
  }

  public int Extent() throws MPIException {
    return Calls.call(() -> elements(core(this).extent()));
  }

  public int Size() throws MPIException {
    return Calls.call(() -> elements(core(this).size()));
  }

  public int Lb() throws MPIException {
    return Calls.call(() -> elements(core(this).lb()));
  }

  public int Ub() throws MPIException {
    return Lb() + Extent();
  }

  private int elements(long bytes) {
    long elements = bytes / unit(core(this));
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  /** Does nothing. */
  public void Commit() throws MPIException {}

  /** Does nothing: a datatype holds only memory. */
  @Override
  public void free() {}

  /** Does nothing. */
  @Override
  @SuppressWarnings({"removal", "Finalize"}) // programs call it
  public void finalize() throws MPIException {}

  public static Datatype Contiguous(int count, Datatype oldtype) throws MPIException {
    return derive(oldtype, () -> MpiType.contiguous(count, core(oldtype)));
  }

  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return derive(oldtype, () -> MpiType.vector(count, blocklength, stride, core(oldtype)));
  }

  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return derive(
        oldtype,
        () ->
            MpiType.hvector(
                count, blocklength, (long) stride * unit(core(oldtype)), core(oldtype)));
  }

  public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return derive(oldtype, () -> MpiType.indexed(blocklengths, displacements, core(oldtype)));
  }

  public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return derive(
        oldtype,
        () ->
            MpiType.hindexed(
                blocklengths, MpiType.scale(displacements, unit(core(oldtype))), core(oldtype)));
  }

  public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return Calls.call(() -> struct(blocklengths, displacements, types));
  }

  private static Datatype struct(int[] blocklengths, int[] displacements, Datatype[] types) {
    int blocks = ErrorClass.ARG.nonNull(blocklengths, "blocklengths").length;
    MpiType[] members =
        new MpiType[Math.min(blocks, ErrorClass.ARG.nonNull(types, "types").length)];
    int base = NO_BASE_TYPE;
    int unit = 1;
    for (int i = 0; i < members.length; i++) {
      members[i] = core(types[i]);
      if (types[i].baseType == NO_BASE_TYPE) {
        continue;
      }
      if (base != NO_BASE_TYPE && base != types[i].baseType) {
        throw ErrorClass.TYPE.error("types mixes kinds of element, and an array holds only one.");
      }
      base = types[i].baseType;
      unit = Math.max(unit, unit(members[i]));
    }
    return of(MpiType.struct(blocklengths, MpiType.scale(displacements, unit), members), base);
  }

  private static Datatype derive(Datatype oldtype, Supplier<MpiType> type) {
    return of(Calls.call(type), oldtype.baseType);
  }
}
