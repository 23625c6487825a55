package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.core.ObjectCodec;
import java.util.Arrays;
import mpjbuf.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Pack and Unpack, and the use of a {@link Buffer} as a message. Primitives are packed as they
 * travel. Objects are packed as the length of their encoding, an int, and then the encoding.
 */
final class Packing {
  private Packing() {}

  /** Returns the array behind a call's buffer argument. */
  static @Nullable Object array(@Nullable Object buf, int offset, int count) {
    return buf instanceof Buffer packed ? packed.array(offset + count) : buf;
  }

  static int size(int count, MpiType type) {
    long bytes = ErrorClass.COUNT.nonNegative(count, "incount") * type.size();
    return end(0, bytes);
  }

  static int pack(MpiBuffer data, @Nullable Object outbuf, int position) {
    MpiBuffer bytes = data;
    if (data.type().holdsObjects()) {
      byte[] encoded = ObjectCodec.encode(data.objects());
      position =
          pack(
              MpiBuffer.of(new int[] {encoded.length}, 0, 1, MpiType.INT, "inbuf"),
              outbuf,
              position);
      bytes = MpiBuffer.of(encoded, 0, encoded.length, MpiType.BYTE, "inbuf");
    }
    if (outbuf instanceof Buffer buffer) {
      buffer.setSize(end(ErrorClass.ARG.nonNegative(position, "position"), bytes.bytes()));
      return bytes.pack(buffer.array(0), position);
    }
    return bytes.pack((byte[]) outbuf, position);
  }

  static int unpack(@Nullable Object inbuf, int position, MpiBuffer data) {
    byte[] packed = inbuf instanceof Buffer buffer ? buffer.array(0) : (byte[]) inbuf;
    if (!data.type().holdsObjects()) {
      return data.unpack(packed, position);
    }
    int[] length = new int[1];
    int start = MpiBuffer.of(length, 0, 1, MpiType.INT, "outbuf").unpack(packed, position);
    if (packed == null || length[0] < 0 || length[0] > packed.length - start) {
      throw ErrorClass.TYPE.error("inbuf holds no objects at position " + position + ".");
    }
    data.store(ObjectCodec.decode(Arrays.copyOfRange(packed, start, start + length[0])));
    return start + length[0];
  }

  private static int end(int position, long bytes) {
    if (position + bytes > Integer.MAX_VALUE - 8) {
      throw ErrorClass.COUNT.error(
          "incount makes " + bytes + " bytes, and a packed buffer holds 2 GiB.");
    }
    return (int) (position + bytes);
  }
}
