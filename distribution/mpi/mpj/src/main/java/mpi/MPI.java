package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.Attributes;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.mpj.Numbering;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The start and end of a program, and the constants. They have MPJ Express's values. Few are final
 * there, and class files read them as fields, so they are not final here; changing one changes
 * nothing else.
 */
@SuppressWarnings("NonFinalStaticField")
public class MPI {
  /** Has no effect. */
  public static final boolean DEBUG = true;

  /** Has no effect. */
  public static boolean isOldSelected;

  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

  public static Intracomm COMM_WORLD = new Intracomm(MpiComm.WORLD);
  public static Comm COMM_SELF = new Intracomm(MpiComm.SELF);
  public static Comm COMM_NULL = new Comm(MpiComm.NULL);
  public static Group GROUP_EMPTY = new Group(MpiGroup.EMPTY, Group.EMPTY);
  public static Group GROUP_NULL = new Group(null, 0);
  public static Request REQUEST_NULL = new Request(MpiRequest.NULL);
  public static Status EMPTY_STATUS = Status.of(MpiStatus.EMPTY);
  public static Errhandler ERRORS_ARE_FATAL = new Errhandler(ErrorHandler.FATAL);
  public static Errhandler ERRORS_RETURN = Errhandler.RETURN;

  public static Datatype NULL = Datatype.of(null, 0);
  public static Datatype BYTE = Datatype.of(MpiType.BYTE, 1);
  public static Datatype CHAR = Datatype.of(MpiType.CHAR, 2);
  public static Datatype SHORT = Datatype.of(MpiType.SHORT, 3);
  public static Datatype BOOLEAN = Datatype.of(MpiType.BOOLEAN, 4);
  public static Datatype INT = Datatype.of(MpiType.INT, 5);
  public static Datatype LONG = Datatype.of(MpiType.LONG, 6);
  public static Datatype FLOAT = Datatype.of(MpiType.FLOAT, 7);
  public static Datatype DOUBLE = Datatype.of(MpiType.DOUBLE, 8);
  public static Datatype PACKED = Datatype.of(MpiType.PACKED, 9);
  public static Datatype OBJECT = Datatype.of(MpiType.OBJECT, 12);
  public static Datatype LB = Datatype.of(MpiType.LB, -1);
  public static Datatype UB = Datatype.of(MpiType.UB, -1);
  public static Datatype SHORT2 = Datatype.of(MpiType.SHORT2, 3);
  public static Datatype INT2 = Datatype.of(MpiType.INT2, 5);
  public static Datatype LONG2 = Datatype.of(MpiType.LONG2, 6);
  public static Datatype FLOAT2 = Datatype.of(MpiType.FLOAT2, 7);
  public static Datatype DOUBLE2 = Datatype.of(MpiType.DOUBLE2, 8);

  public static Op MAX = new Op(MpiOp.MAX, 1);
  public static Op MIN = new Op(MpiOp.MIN, 2);
  public static Op SUM = new Op(MpiOp.SUM, 3);
  public static Op PROD = new Op(MpiOp.PROD, 4);
  public static Op LAND = new Op(MpiOp.LAND, 5);
  public static Op BAND = new Op(MpiOp.BAND, 6);
  public static Op LOR = new Op(MpiOp.LOR, 7);
  public static Op BOR = new Op(MpiOp.BOR, 8);
  public static Op LXOR = new Op(MpiOp.LXOR, 9);
  public static Op BXOR = new Op(MpiOp.BXOR, 10);
  public static Op MAXLOC = new Op(MpiOp.MAXLOC, 11);
  public static Op MINLOC = new Op(MpiOp.MINLOC, 12);

  public static int UNDEFINED = Numbering.UNDEFINED;
  public static int ANY_SOURCE = Numbering.ANY;
  public static int ANY_TAG = Numbering.ANY;
  public static int PROC_NULL = Numbering.PROC_NULL;
  public static int THREAD_SINGLE = 1;
  public static int THREAD_FUNNELED = 2;
  public static int THREAD_SERIALIZED = 3;
  public static int THREAD_MULTIPLE = 4;
  public static int BSEND_OVERHEAD = 0;
  public static int SEND_OVERHEAD = 0;
  public static int RECV_OVERHEAD = 0;
  public static final int IDENT = 0;
  public static final int SIMILAR = 1;
  public static final int UNEQUAL = 2;
  public static final int CONGRUENT = 3;
  public static int GRAPH = 1;
  public static int CART = 2;
  public static int TAG_UB = Attributes.TAG_UB;
  public static int HOST = Attributes.HOST;
  public static int IO = Attributes.IO;

  /** What a launcher puts third, after the rank and the size: ours, and MPJ Express's. */
  private static final Set<String> DEVICES =
      Set.of("mca4j", "smpdev", "niodev", "hybdev", "mxdev", "native");

  private static final int LAUNCHER_ARGUMENTS = 3;

  public MPI() {}

  /**
   * Joins the job.
   *
   * @return the program's own arguments: without the first three, if a launcher put them there
   */
  public static String[] Init(String @Nullable [] args) throws MPIException {
    try {
      Mpi.init(Mpi.THREAD_MULTIPLE, true);
      COMM_WORLD.describe(MpiComm.WORLD.group());
      COMM_SELF.describe(MpiComm.SELF.group());
    } catch (McaException e) {
      throw Calls.failure(e);
    }
    if (args == null) {
      return new String[0];
    }
    boolean launched =
        args.length >= LAUNCHER_ARGUMENTS && DEVICES.contains(String.valueOf(args[2]));
    return Arrays.copyOfRange(args, launched ? LAUNCHER_ARGUMENTS : 0, args.length);
  }

  /** Like {@link #Init}. Ask {@link #queryThread} for the level that is provided. */
  public static String[] initThread(int required, int provided, String[] args) {
    return Init(args);
  }

  public static int queryThread() {
    return Mpi.threadLevel() - Mpi.THREAD_SINGLE + THREAD_SINGLE;
  }

  public static boolean isMainThread() {
    return Mpi.isMainThread();
  }

  /**
   * Returns once every rank has called it. The program may go on, but cannot communicate before it
   * calls {@link #Init} again.
   */
  public static void Finalize() throws MPIException {
    Calls.run(Mpi::suspend);
  }

  /** Returns whether {@link #Init} has been called, and {@link #Finalize} has not. */
  public static boolean Initialized() throws MPIException {
    return Mpi.isInitialized() && !Mpi.isFinalized();
  }

  public static void Buffer_attach(ByteBuffer buffer) throws MPIException {
    Calls.run(() -> Mpi.attach(buffer, ErrorClass.BUFFER.nonNull(buffer, "buffer").capacity()));
  }

  /** mpiJava's form. */
  public static void Buffer_attach(byte[] buffer) throws MPIException {
    Calls.run(() -> Mpi.attach(buffer, ErrorClass.BUFFER.nonNull(buffer, "buffer").length));
  }

  public static void Buffer_detach() throws MPIException {
    Calls.run(Mpi::detach);
  }

  public static String Get_processor_name() throws MPIException {
    return Calls.call(Mpi::processorName);
  }

  /** Sets the handler of every call. By default they throw. */
  public static void Errorhandler_set(@Nullable Errhandler errhandler) throws MPIException {
    Calls.handler = errhandler == null ? Errhandler.RETURN : errhandler;
  }

  public static Errhandler Errorhandler_get() throws MPIException {
    return Calls.handler;
  }

  /** Returns seconds since a fixed time. A restarted rank reads the same values again. */
  public static double Wtime() throws MPIException {
    try {
      return Mpi.wtime();
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public static double Wtick() throws MPIException {
    return Mpi.WTICK;
  }
}
