package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.Attributes;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.core.MpiInfo;
import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.core.SlicedBuffers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** The constants, and the calls that belong to no object. */
public final class MPI {
  public static final Intracomm COMM_WORLD = new Intracomm(MpiComm.WORLD);
  public static final Intracomm COMM_SELF = new Intracomm(MpiComm.SELF);

  public static final int THREAD_SINGLE = Mpi.THREAD_SINGLE;
  public static final int THREAD_FUNNELED = Mpi.THREAD_FUNNELED;
  public static final int THREAD_SERIALIZED = Mpi.THREAD_SERIALIZED;
  public static final int THREAD_MULTIPLE = Mpi.THREAD_MULTIPLE;
  public static final int ANY_SOURCE = Mpi.ANY_SOURCE;
  public static final int ANY_TAG = Mpi.ANY_TAG;
  public static final int PROC_NULL = Mpi.PROC_NULL;
  public static final int ROOT = Mpi.ROOT;
  public static final int UNDEFINED = Mpi.UNDEFINED;
  public static final int BSEND_OVERHEAD = Mpi.BSEND_OVERHEAD;
  public static final int MAX_OBJECT_NAME = Mpi.MAX_OBJECT_NAME;

  public static final int CART = 1;
  public static final int GRAPH = 2;
  public static final int DIST_GRAPH = 3;
  public static final int IDENT = 0;
  public static final int CONGRUENT = 1;
  public static final int SIMILAR = 2;
  public static final int UNEQUAL = 3;
  public static final int VERSION = 3;
  public static final int SUBVERSION = 1;
  public static final int MAX_PORT_NAME = 1024;
  public static final int MAX_DATAREP_STRING = 128;
  public static final int MAX_INFO_KEY = MpiInfo.MAX_KEY;
  public static final int MAX_INFO_VAL = MpiInfo.MAX_VALUE;
  public static final int ORDER_C = 0;
  public static final int ORDER_FORTRAN = 1;
  public static final int DISTRIBUTE_BLOCK = 0;
  public static final int DISTRIBUTE_CYCLIC = 1;
  public static final int DISTRIBUTE_NONE = 2;
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  public static final Op MAX = new Op(MpiOp.MAX);
  public static final Op MIN = new Op(MpiOp.MIN);
  public static final Op SUM = new Op(MpiOp.SUM);
  public static final Op PROD = new Op(MpiOp.PROD);
  public static final Op LAND = new Op(MpiOp.LAND);
  public static final Op BAND = new Op(MpiOp.BAND);
  public static final Op LOR = new Op(MpiOp.LOR);
  public static final Op BOR = new Op(MpiOp.BOR);
  public static final Op LXOR = new Op(MpiOp.LXOR);
  public static final Op BXOR = new Op(MpiOp.BXOR);
  public static final Op REPLACE = new Op(MpiOp.REPLACE);
  public static final Op NO_OP = new Op(MpiOp.NO_OP);
  public static final Op MINLOC = new Op(MpiOp.MINLOC);
  public static final Op MAXLOC = new Op(MpiOp.MAXLOC);

  public static final Datatype DATATYPE_NULL = new Datatype(null);
  public static final Datatype BYTE = new Datatype(MpiType.BYTE);
  public static final Datatype CHAR = new Datatype(MpiType.CHAR);
  public static final Datatype SHORT = new Datatype(MpiType.SHORT);
  public static final Datatype BOOLEAN = new Datatype(MpiType.BOOLEAN);
  public static final Datatype INT = new Datatype(MpiType.INT);
  public static final Datatype LONG = new Datatype(MpiType.LONG);
  public static final Datatype FLOAT = new Datatype(MpiType.FLOAT);
  public static final Datatype DOUBLE = new Datatype(MpiType.DOUBLE);
  public static final Datatype PACKED = new Datatype(MpiType.PACKED);
  public static final Datatype FLOAT_COMPLEX = new Datatype(MpiType.FLOAT_COMPLEX);
  public static final Datatype DOUBLE_COMPLEX = new Datatype(MpiType.DOUBLE_COMPLEX);
  public static final Datatype INT2 = new Datatype(MpiType.INT2);
  public static final Datatype SHORT_INT = new Datatype(MpiType.SHORT_INT);
  public static final Datatype LONG_INT = new Datatype(MpiType.LONG_INT);
  public static final Datatype FLOAT_INT = new Datatype(MpiType.FLOAT_INT);
  public static final Datatype DOUBLE_INT = new Datatype(MpiType.DOUBLE_INT);

  public static final Int2 int2 = new Int2();
  public static final ShortInt shortInt = new ShortInt();
  public static final LongInt longInt = new LongInt();
  public static final FloatInt floatInt = new FloatInt();
  public static final DoubleInt doubleInt = new DoubleInt();

  public static final Request REQUEST_NULL = new Request(MpiRequest.NULL, ErrorHandler.DEFAULT);
  public static final Group GROUP_EMPTY = new Group(MpiGroup.EMPTY);
  public static final Info INFO_ENV = new Info(Mpi.ENVIRONMENT);
  public static final Info INFO_NULL = new Info(null);
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(ErrorHandler.FATAL);
  public static final Errhandler ERRORS_ABORT = new Errhandler(ErrorHandler.ABORT);
  public static final Errhandler ERRORS_RETURN = new Errhandler(ErrorHandler.RETURN);

  public static final int KEYVAL_INVALID = Attributes.KEYVAL_INVALID;
  public static final int TAG_UB = Attributes.TAG_UB;
  public static final int HOST = Attributes.HOST;
  public static final int IO = Attributes.IO;
  public static final int WTIME_IS_GLOBAL = Attributes.WTIME_IS_GLOBAL;
  public static final int APPNUM = Attributes.APPNUM;
  public static final int LASTUSEDCODE = Attributes.LASTUSEDCODE;
  public static final int UNIVERSE_SIZE = Attributes.UNIVERSE_SIZE;
  public static final int WIN_BASE = Attributes.WIN_BASE;
  public static final int WIN_SIZE = Attributes.WIN_SIZE;
  public static final int WIN_DISP_UNIT = Attributes.WIN_DISP_UNIT;

  public static final int MODE_CREATE = 1;
  public static final int MODE_RDONLY = 2;
  public static final int MODE_WRONLY = 4;
  public static final int MODE_RDWR = 8;
  public static final int MODE_DELETE_ON_CLOSE = 16;
  public static final int MODE_UNIQUE_OPEN = 32;
  public static final int MODE_EXCL = 64;
  public static final int MODE_APPEND = 128;
  public static final int MODE_SEQUENTIAL = 256;
  public static final int DISPLACEMENT_CURRENT = -54278278;
  public static final int SEEK_SET = 600;
  public static final int SEEK_CUR = 602;
  public static final int SEEK_END = 604;

  public static final int MODE_NOCHECK = 1;
  public static final int MODE_NOPRECEDE = 2;
  public static final int MODE_NOPUT = 4;
  public static final int MODE_NOSTORE = 8;
  public static final int MODE_NOSUCCEED = 16;
  public static final int LOCK_EXCLUSIVE = 1;
  public static final int LOCK_SHARED = 2;

  public static final int SUCCESS = 0;
  public static final int ERR_BUFFER = ErrorClass.BUFFER.code();
  public static final int ERR_COUNT = ErrorClass.COUNT.code();
  public static final int ERR_TYPE = ErrorClass.TYPE.code();
  public static final int ERR_TAG = ErrorClass.TAG.code();
  public static final int ERR_COMM = ErrorClass.COMM.code();
  public static final int ERR_RANK = ErrorClass.RANK.code();
  public static final int ERR_REQUEST = ErrorClass.REQUEST.code();
  public static final int ERR_ROOT = ErrorClass.ROOT.code();
  public static final int ERR_GROUP = ErrorClass.GROUP.code();
  public static final int ERR_OP = ErrorClass.OP.code();
  public static final int ERR_TOPOLOGY = ErrorClass.TOPOLOGY.code();
  public static final int ERR_DIMS = ErrorClass.DIMS.code();
  public static final int ERR_ARG = ErrorClass.ARG.code();
  public static final int ERR_UNKNOWN = ErrorClass.UNKNOWN.code();
  public static final int ERR_TRUNCATE = ErrorClass.TRUNCATE.code();
  public static final int ERR_OTHER = ErrorClass.OTHER.code();
  public static final int ERR_INTERN = ErrorClass.INTERN.code();
  public static final int ERR_IN_STATUS = ErrorClass.IN_STATUS.code();
  public static final int ERR_PENDING = ErrorClass.PENDING.code();
  public static final int ERR_ACCESS = ErrorClass.ACCESS.code();
  public static final int ERR_AMODE = ErrorClass.AMODE.code();
  public static final int ERR_ASSERT = ErrorClass.ASSERT.code();
  public static final int ERR_BAD_FILE = ErrorClass.BAD_FILE.code();
  public static final int ERR_BASE = ErrorClass.BASE.code();
  public static final int ERR_CONVERSION = ErrorClass.CONVERSION.code();
  public static final int ERR_DISP = ErrorClass.DISP.code();
  public static final int ERR_DUP_DATAREP = ErrorClass.DUP_DATAREP.code();
  public static final int ERR_FILE_EXISTS = ErrorClass.FILE_EXISTS.code();
  public static final int ERR_FILE_IN_USE = ErrorClass.FILE_IN_USE.code();
  public static final int ERR_FILE = ErrorClass.FILE.code();
  public static final int ERR_INFO_KEY = ErrorClass.INFO_KEY.code();
  public static final int ERR_INFO_NOKEY = ErrorClass.INFO_NOKEY.code();
  public static final int ERR_INFO_VALUE = ErrorClass.INFO_VALUE.code();
  public static final int ERR_INFO = ErrorClass.INFO.code();
  public static final int ERR_IO = ErrorClass.IO.code();
  public static final int ERR_KEYVAL = ErrorClass.KEYVAL.code();
  public static final int ERR_LOCKTYPE = ErrorClass.LOCKTYPE.code();
  public static final int ERR_NAME = ErrorClass.NAME.code();
  public static final int ERR_NO_MEM = ErrorClass.NO_MEM.code();
  public static final int ERR_NOT_SAME = ErrorClass.NOT_SAME.code();
  public static final int ERR_NO_SPACE = ErrorClass.NO_SPACE.code();
  public static final int ERR_NO_SUCH_FILE = ErrorClass.NO_SUCH_FILE.code();
  public static final int ERR_PORT = ErrorClass.PORT.code();
  public static final int ERR_PROC_ABORTED = ErrorClass.PROC_ABORTED.code();
  public static final int ERR_QUOTA = ErrorClass.QUOTA.code();
  public static final int ERR_READ_ONLY = ErrorClass.READ_ONLY.code();
  public static final int ERR_RMA_CONFLICT = ErrorClass.RMA_CONFLICT.code();
  public static final int ERR_RMA_SYNC = ErrorClass.RMA_SYNC.code();
  public static final int ERR_SERVICE = ErrorClass.SERVICE.code();
  public static final int ERR_SIZE = ErrorClass.SIZE.code();
  public static final int ERR_SPAWN = ErrorClass.SPAWN.code();
  public static final int ERR_UNSUPPORTED_DATAREP = ErrorClass.UNSUPPORTED_DATAREP.code();
  public static final int ERR_UNSUPPORTED_OPERATION = ErrorClass.UNSUPPORTED_OPERATION.code();
  public static final int ERR_WIN = ErrorClass.WIN.code();
  public static final int ERR_LASTCODE = Mpi.LAST_ERROR_CODE;
  public static final int ERR_SYSRESOURCE = -2;

  public MPI() {}

  /** Joins the job, and returns the arguments unchanged. */
  public static String[] Init(String[] args) throws MPIException {
    InitThread(args, THREAD_SINGLE);
    return args;
  }

  public static int InitThread(String[] args, int required) throws MPIException {
    try {
      return Mpi.init(required, false);
    } catch (McaException e) {
      throw Calls.failure(ErrorHandler.DEFAULT, e);
    }
  }

  public static int queryThread() throws MPIException {
    return Calls.call(Mpi::threadLevel);
  }

  public static boolean isThreadMain() throws MPIException {
    return Calls.call(Mpi::isMainThread);
  }

  public static void Finalize() throws MPIException {
    Calls.run(Mpi::finish);
  }

  public static double wtime() throws MPIException {
    return Calls.call(Mpi::wtime);
  }

  public static double wtick() throws MPIException {
    return Mpi.WTICK;
  }

  public static Version getVersion() {
    return new Version(VERSION, SUBVERSION);
  }

  public static String getLibVersion() {
    return "mca4j, with the Java API of Open MPI 5";
  }

  public static String getProcessorName() throws MPIException {
    return Calls.call(Mpi::processorName);
  }

  public static boolean isInitialized() throws MPIException {
    return Mpi.isInitialized();
  }

  public static boolean isFinalized() throws MPIException {
    return Mpi.isFinalized();
  }

  public static void attachBuffer(byte[] buffer) throws MPIException {
    Calls.run(() -> Mpi.attach(ErrorClass.BUFFER.nonNull(buffer, "buffer"), buffer.length));
  }

  public static byte @Nullable [] detachBuffer() throws MPIException {
    return (byte[]) Calls.<@Nullable Object>call(Mpi::detach);
  }

  /** Does nothing, as the standard says of MPI_Pcontrol. */
  public static void pControl(int level, Object obj) {}

  /** Returns a direct buffer in native byte order, as do its kin. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
  }

  public static CharBuffer newCharBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
  }

  public static ShortBuffer newShortBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
  }

  public static IntBuffer newIntBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
  }

  public static LongBuffer newLongBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
  }

  public static FloatBuffer newFloatBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
  }

  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
  }

  /** Returns a view from {@code offset} to the capacity, whatever the position and limit. */
  public static ByteBuffer slice(ByteBuffer buf, int offset) {
    return ((ByteBuffer) SlicedBuffers.note(buf)).position(offset).slice().order(buf.order());
  }

  public static ByteBuffer slice(byte[] buf, int offset) {
    return ByteBuffer.wrap(buf).position(offset).slice().order(ByteOrder.nativeOrder());
  }

  public static CharBuffer slice(CharBuffer buf, int offset) {
    return ((CharBuffer) SlicedBuffers.note(buf)).position(offset).slice();
  }

  public static CharBuffer slice(char[] buf, int offset) {
    return CharBuffer.wrap(buf).position(offset).slice();
  }

  public static ShortBuffer slice(ShortBuffer buf, int offset) {
    return ((ShortBuffer) SlicedBuffers.note(buf)).position(offset).slice();
  }

  public static ShortBuffer slice(short[] buf, int offset) {
    return ShortBuffer.wrap(buf).position(offset).slice();
  }

  public static IntBuffer slice(IntBuffer buf, int offset) {
    return ((IntBuffer) SlicedBuffers.note(buf)).position(offset).slice();
  }

  public static IntBuffer slice(int[] buf, int offset) {
    return IntBuffer.wrap(buf).position(offset).slice();
  }

  public static LongBuffer slice(LongBuffer buf, int offset) {
    return ((LongBuffer) SlicedBuffers.note(buf)).position(offset).slice();
  }

  public static LongBuffer slice(long[] buf, int offset) {
    return LongBuffer.wrap(buf).position(offset).slice();
  }

  public static FloatBuffer slice(FloatBuffer buf, int offset) {
    return ((FloatBuffer) SlicedBuffers.note(buf)).position(offset).slice();
  }

  public static FloatBuffer slice(float[] buf, int offset) {
    return FloatBuffer.wrap(buf).position(offset).slice();
  }

  public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
    return ((DoubleBuffer) SlicedBuffers.note(buf)).position(offset).slice();
  }

  public static DoubleBuffer slice(double[] buf, int offset) {
    return DoubleBuffer.wrap(buf).position(offset).slice();
  }
}
