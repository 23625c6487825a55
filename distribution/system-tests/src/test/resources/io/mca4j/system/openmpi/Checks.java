import java.util.Arrays;
import java.util.Objects;
import mpi.MPIException;

/** Assertions for programs that have only the mpi package on their class path. */
final class Checks {
  interface Call {
    void run() throws Exception;
  }

  static void same(Object actual, Object expected) {
    if (!Objects.deepEquals(actual, expected)) {
      throw new AssertionError(Arrays.deepToString(new Object[] {actual, "is not", expected}));
    }
  }

  static void refused(int errorClass, String argument, Call call) throws Exception {
    try {
      call.run();
    } catch (MPIException e) {
      if (e.getErrorClass() != errorClass || !e.getMessage().contains(argument)) {
        throw new AssertionError("Wanted class " + errorClass + " and " + argument, e);
      }
      return;
    }
    throw new AssertionError("Nothing was thrown for " + argument);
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
