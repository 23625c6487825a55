package io.mca4j.mpi.core;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import org.jspecify.annotations.Nullable;

/** Java serialization for {@link MpiType#OBJECT}. Any thread may call it. */
public final class ObjectCodec {
  /** The context class loader of the thread that called Init. */
  static volatile @Nullable ClassLoader programLoader;

  private ObjectCodec() {}

  public static byte[] encode(@Nullable Object[] objects) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(objects);
    } catch (IOException | StackOverflowError e) {
      throw new MpiError(ErrorClass.TYPE, "buf holds an object that cannot be sent: " + e, e);
    }
    return bytes.toByteArray();
  }

  /** Reads what {@link #encode} gave a rank of this job, with the program's classes. */
  public static @Nullable Object[] decode(byte[] bytes) {
    try (ObjectInputStream in = new ProgramInput(bytes)) {
      return (Object[]) in.readObject();
    } catch (IOException | ClassNotFoundException | ClassCastException | StackOverflowError e) {
      throw new MpiError(ErrorClass.TYPE, "The objects for buf cannot be read: " + e, e);
    }
  }

  private static final class ProgramInput extends ObjectInputStream {
    ProgramInput(byte[] bytes) throws IOException {
      super(new ByteArrayInputStream(bytes));
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(type.getName(), false, programLoader);
      } catch (ClassNotFoundException e) {
        return super.resolveClass(type); // int.class and its kin
      }
    }
  }
}
