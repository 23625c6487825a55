package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** MPI's error classes, with the numbers that Open MPI gives them. */
public enum ErrorClass {
  BUFFER(1),
  COUNT(2),
  TYPE(3),
  TAG(4),
  COMM(5),
  RANK(6),
  REQUEST(7),
  ROOT(8),
  GROUP(9),
  OP(10),
  TOPOLOGY(11),
  DIMS(12),
  ARG(13),
  UNKNOWN(14),
  TRUNCATE(15),
  OTHER(16),
  INTERN(17),
  IN_STATUS(18),
  PENDING(19),
  ACCESS(20),
  AMODE(21),
  ASSERT(22),
  BAD_FILE(23),
  BASE(24),
  CONVERSION(25),
  DISP(26),
  DUP_DATAREP(27),
  FILE_EXISTS(28),
  FILE_IN_USE(29),
  FILE(30),
  INFO_KEY(31),
  INFO_NOKEY(32),
  INFO_VALUE(33),
  INFO(34),
  IO(35),
  KEYVAL(36),
  LOCKTYPE(37),
  NAME(38),
  NO_MEM(39),
  NOT_SAME(40),
  NO_SPACE(41),
  NO_SUCH_FILE(42),
  PORT(43),
  QUOTA(44),
  READ_ONLY(45),
  RMA_CONFLICT(46),
  RMA_SYNC(47),
  SERVICE(48),
  SIZE(49),
  SPAWN(50),
  UNSUPPORTED_DATAREP(51),
  UNSUPPORTED_OPERATION(52),
  WIN(53),
  RMA_RANGE(68),
  RMA_ATTACH(69),
  RMA_FLAVOR(70),
  PROC_ABORTED(74);

  private final int code;

  ErrorClass(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  /** Returns the class with this number, or {@link #UNKNOWN}. */
  public static ErrorClass of(int code) {
    return Arrays.stream(values()).filter(c -> c.code == code).findFirst().orElse(UNKNOWN);
  }

  /** Returns an error of this class. The message names the argument at fault. */
  public MpiError error(String message) {
    return new MpiError(this, message, null);
  }

  /** Returns {@code argument}, or throws an error of this class if it is null. */
  public <T> T nonNull(@Nullable T argument, String name) {
    if (argument == null) {
      throw error(name + " is null.");
    }
    return argument;
  }

  /** Returns {@code argument}, or throws an error of this class if it is negative. */
  public int nonNegative(int argument, String name) {
    if (argument < 0) {
      throw error(name + " is " + argument + ". It must be 0 or more.");
    }
    return argument;
  }

  /** Returns {@code argument}, or throws an error of this class unless it is in [0, bound). */
  public int index(int argument, int bound, String name) {
    if (argument < 0 || argument >= bound) {
      throw error(name + " is " + argument + ". It must be 0 or more, and below " + bound + ".");
    }
    return argument;
  }

  /** Returns {@code argument}, or throws an error of this class if it has too few entries. */
  public int[] atLeast(int @Nullable [] argument, int length, String name) {
    int[] array = nonNull(argument, name);
    if (array.length < length) {
      throw error(name + " has " + array.length + " entries, but needs " + length + ".");
    }
    return array;
  }

  static ErrorClass of(McaException.Kind kind) {
    return switch (kind) {
      case BAD_ARGUMENT -> ARG;
      case TRUNCATED -> TRUNCATE;
      case MISMATCH -> NOT_SAME;
      case PEER_FAILED -> PROC_ABORTED;
      case LIMIT -> NO_MEM;
      case UNSUPPORTED -> UNSUPPORTED_OPERATION;
      default -> OTHER;
    };
  }

  McaException.Kind kind() {
    return switch (this) {
      case TRUNCATE -> McaException.Kind.TRUNCATED;
      case NOT_SAME -> McaException.Kind.MISMATCH;
      case PROC_ABORTED -> McaException.Kind.PEER_FAILED;
      case NO_MEM, NO_SPACE, QUOTA -> McaException.Kind.LIMIT;
      case UNSUPPORTED_OPERATION, UNSUPPORTED_DATAREP -> McaException.Kind.UNSUPPORTED;
      case RMA_SYNC, PENDING -> McaException.Kind.BAD_STATE;
      case OTHER, UNKNOWN, INTERN, IO -> McaException.Kind.OTHER;
      default -> McaException.Kind.BAD_ARGUMENT;
    };
  }
}
