package mpi;

import io.mca4j.mpi.core.Attributes;
import io.mca4j.mpi.core.Element;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiType;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A datatype. Its sizes and bounds are reported in its elements, or in bytes if those are of
 * several types. The arguments of the H, struct and resized constructors are in bytes.
 */
public final class Datatype implements Freeable, Cloneable {
  private final @Nullable MpiType core;

  Datatype(@Nullable MpiType core) {
    this.core = core;
    if (core != null) {
      core.handle(this);
    }
  }

  /** Returns the core's type, or throws if this is null in either sense. */
  static MpiType core(@Nullable Datatype type) {
    return MpiType.given(orNull(type));
  }

  /** For an argument that may not matter on this rank. */
  static @Nullable MpiType orNull(@Nullable Datatype type) {
    return type == null ? null : type.core;
  }

  static MpiBuffer buffer(@Nullable Object buf, int count, @Nullable Datatype type, String name) {
    return MpiBuffer.of(buf, 0, count, orNull(type), name);
  }

  /** For a point-to-point call, in which programs send an array as any type. */
  static MpiBuffer message(@Nullable Object buf, int count, @Nullable Datatype type, String name) {
    return MpiBuffer.ofAnyElement(buf, 0, count, orNull(type), name);
  }

  static @Nullable MpiType[] cores(@Nullable Datatype @Nullable [] types) {
    @Nullable Datatype[] given = ErrorClass.TYPE.nonNull(types, "types");
    return Arrays.stream(given).map(Datatype::orNull).toArray(MpiType[]::new);
  }

  /** Pairs are records, as in {@link Int2}, and so are measured in bytes. */
  Element element() {
    Element element = core == null || core.basic() == MpiType.INT2 ? null : core.element();
    return element == null ? Element.BYTE : element;
  }

  private int inElements(ToLongFunction<MpiType> bytes) throws MPIException {
    long elements = Calls.call(() -> bytes.applyAsLong(core(this).live())) / element().bytes();
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  public int getLb() throws MPIException {
    return inElements(MpiType::lb);
  }

  public int getExtent() throws MPIException {
    return inElements(MpiType::extent);
  }

  public int getTrueLb() throws MPIException {
    return inElements(MpiType::trueLb);
  }

  public int getTrueExtent() throws MPIException {
    return inElements(MpiType::trueExtent);
  }

  public int getSize() throws MPIException {
    return inElements(MpiType::size);
  }

  public void commit() throws MPIException {
    Calls.run(() -> core(this).commit());
  }

  @Override
  public void free() throws MPIException {
    Calls.run(() -> core(this).free());
  }

  public boolean isNull() {
    return core == null || core.isFreed();
  }

  @Override
  public Datatype clone() {
    return Calls.unchecked(this::dup);
  }

  public Datatype dup() throws MPIException {
    return create(() -> core(this).duplicate());
  }

  private static Datatype create(Supplier<MpiType> constructor) throws MPIException {
    return new Datatype(Calls.call(constructor));
  }

  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return create(() -> MpiType.contiguous(count, core(oldType)));
  }

  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return create(() -> MpiType.vector(count, blockLength, stride, core(oldType)));
  }

  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return create(() -> MpiType.hvector(count, blockLength, stride, core(oldType)));
  }

  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return create(() -> MpiType.indexed(blockLengths, displacements, core(oldType)));
  }

  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return create(
        () -> MpiType.hindexed(blockLengths, MpiType.scale(displacements, 1), core(oldType)));
  }

  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return create(
        () ->
            MpiType.struct(
                blockLengths,
                MpiType.scale(displacements, 1),
                Arrays.stream(cores(types)).map(MpiType::given).toArray(MpiType[]::new)));
  }

  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    return create(() -> core(oldType).resized(lb, extent));
  }

  public void setName(String name) throws MPIException {
    Calls.run(() -> core(this).name(name));
  }

  public String getName() throws MPIException {
    return Calls.call(() -> core(this).name());
  }

  public static int createKeyval() throws MPIException {
    return Calls.call(() -> Attributes.createKey(Attributes.Owner.DATATYPE));
  }

  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run(() -> Attributes.freeKey(Attributes.Owner.DATATYPE, keyval));
  }

  public void setAttr(int keyval, Object value) throws MPIException {
    Calls.run(() -> core(this).attributes().set(keyval, value));
  }

  public @Nullable Object getAttr(int keyval) throws MPIException {
    return Calls.<@Nullable Object>call(() -> core(this).attributes().get(keyval));
  }

  public void deleteAttr(int keyval) throws MPIException {
    Calls.run(() -> core(this).attributes().delete(keyval));
  }
}
