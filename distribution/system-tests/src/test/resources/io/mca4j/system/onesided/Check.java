import java.util.Arrays;
import java.util.Objects;
import mpi.MPIException;

/** Assertions for the programs beside this. */
final class Check {
  interface Call {
    void run() throws Exception;
  }

  static void same(Object actual, Object expected) {
    if (!Objects.deepEquals(actual, expected)) {
      throw new AssertionError(Arrays.deepToString(new Object[] {actual, expected}));
    }
  }

  static void fails(String errorClass, String text, Call call) throws Exception {
    try {
      call.run();
    } catch (MPIException e) {
      if (e.getMessage().startsWith("MPI_ERR_" + errorClass + ":")
          && e.getMessage().contains(text)) {
        return;
      }
      throw e;
    }
    throw new AssertionError("No " + errorClass + " about " + text);
  }

  static int[] ints(int... values) {
    return values;
  }

  static int[] ints(java.nio.IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.get(0, values);
    return values;
  }
}
