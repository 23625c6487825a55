package io.mca4j.coll.reduce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks both ways of combining, by blocks and by elements, against the definitions. */
@SuppressWarnings("ByteBufferBackingArray") // every buffer is from allocate
final class ReducerTest {
  private static final double[] SPECIAL = {
    0.0,
    -0.0,
    1,
    -1,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.longBitsToDouble(0xFFFC_0000_0000_0123L)
  };

  private final Random random = new Random(1);
  private final Reducer reducer = new Reducer();

  /** How a type's one or two fields are stored: signed, unsigned or floating, and the bytes. */
  private record Field(char kind, int bytes) {
    static Field first(ElementType type) {
      String name = type.name().split("_", -1)[0];
      return switch (name) {
        case "BOOLEAN" -> new Field('u', 1);
        case "FLOAT" -> new Field('f', 4);
        case "DOUBLE" -> new Field('f', 8);
        default ->
            new Field(
                name.startsWith("U") ? 'u' : 's', Integer.parseInt(name.replaceAll("\\D", "")) / 8);
      };
    }

    static Field second(ElementType type) {
      return type.name().endsWith("_INT") ? new Field('s', 4) : first(type);
    }

    BigInteger integer(ByteBuffer from, int at) {
      byte[] bigEndian = new byte[bytes];
      for (int i = 0; i < bytes; i++) {
        bigEndian[bytes - 1 - i] = from.get(at + i);
      }
      return kind == 'u' ? new BigInteger(1, bigEndian) : new BigInteger(bigEndian);
    }

    double real(ByteBuffer from, int at) {
      return bytes == 4 ? from.getFloat(at) : from.getDouble(at);
    }

    void put(ByteBuffer to, int at, long value) {
      for (int i = 0; i < bytes; i++) {
        to.put(at + i, (byte) (value >> (8 * i)));
      }
    }

    void putReal(ByteBuffer to, int at, double value) {
      put(
          to,
          at,
          bytes == 4 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value));
    }
  }

  @ParameterizedTest
  @EnumSource(ElementType.class)
  void everyOperatorFollowsItsDefinition(ElementType type) {
    for (Operator operator : Arrays.stream(Operator.values()).filter(type::supports).toList()) {
      for (int count : new int[] {1, 31, 513, 9001 / type.bytes()}) {
        ByteBuffer left = elements(type, count);
        ByteBuffer right = elements(type, count);
        ByteBuffer expected = buffer(left.capacity());
        for (int at = 0; at < left.capacity(); at += type.bytes()) {
          define(operator, type, left, right, expected, at);
        }
        MemorySegment[] operands = {
          unaligned(left), unaligned(right), unaligned(buffer(left.capacity()))
        };
        MemorySegment target = operands[random.nextInt(3)];
        reducer.combine(Operation.of(operator, type), operands[0], operands[1], target);
        assertThat(Arrays.mismatch(target.toArray(JAVA_BYTE), expected.array()))
            .as("the first wrong byte of %s on %d of %s", operator, count, type)
            .isEqualTo(-1);
      }
    }
  }

  private static void define(
      Operator operator,
      ElementType type,
      ByteBuffer left,
      ByteBuffer right,
      ByteBuffer out,
      int at) {
    Field field = Field.first(type);
    int second = at + type.bytes() / 2;
    if (type.supports(Operator.MIN_LOCATION)) {
      int byValue = compare(field, left, right, at) * (operator == Operator.MIN_LOCATION ? 1 : -1);
      if (field.kind == 'f'
          && Double.isNaN(field.real(left, at)) != Double.isNaN(field.real(right, at))) {
        byValue = Double.isNaN(field.real(left, at)) ? -1 : 1;
      }
      int order = byValue != 0 ? byValue : compare(Field.second(type), left, right, second);
      out.put(at, order <= 0 ? left : right, at, type.bytes());
    } else if (type.name().endsWith("COMPLEX")) {
      double a = field.real(left, at);
      double b = field.real(left, second);
      double c = field.real(right, at);
      double d = field.real(right, second);
      field.putReal(out, at, operator == Operator.SUM ? a + c : a * c - b * d);
      field.putReal(out, second, operator == Operator.SUM ? b + d : a * d + b * c);
    } else if (field.kind == 'f') {
      double a = field.real(left, at);
      double b = field.real(right, at);
      field.putReal(
          out,
          at,
          switch (operator) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            default -> Math.max(a, b);
          });
    } else {
      BigInteger a = field.integer(left, at);
      BigInteger b = field.integer(right, at);
      int truths = Math.abs(a.signum()) + Math.abs(b.signum());
      BigInteger result =
          switch (operator) {
            case SUM -> a.add(b);
            case PRODUCT -> a.multiply(b);
            case MIN -> a.min(b);
            case MAX -> a.max(b);
            case BITWISE_AND -> a.and(b);
            case BITWISE_OR -> a.or(b);
            case BITWISE_XOR -> a.xor(b);
            case LOGICAL_AND -> BigInteger.valueOf(truths / 2);
            case LOGICAL_OR -> BigInteger.valueOf(Math.min(1, truths));
            default -> BigInteger.valueOf(truths % 2);
          };
      field.put(out, at, result.longValue());
    }
  }

  private static int compare(Field field, ByteBuffer left, ByteBuffer right, int at) {
    return field.kind == 'f'
        ? Double.compare(field.real(left, at) + 0.0, field.real(right, at) + 0.0)
        : field.integer(left, at).compareTo(field.integer(right, at));
  }

  /** Many ties, zeros and extremes. Only values, never indexes, are NaN. */
  private ByteBuffer elements(ElementType type, int count) {
    ByteBuffer elements = buffer(count * type.bytes());
    Field first = Field.first(type);
    for (int at = 0; at < elements.capacity(); at += type.bytes()) {
      fill(first, elements, at, SPECIAL.length);
      if (type.bytes() > first.bytes) {
        fill(Field.second(type), elements, at + type.bytes() / 2, SPECIAL.length - 1);
      }
    }
    return elements;
  }

  private void fill(Field field, ByteBuffer to, int at, int specials) {
    boolean plain = random.nextBoolean();
    if (field.kind == 'f') {
      double value = plain ? random.nextGaussian() : SPECIAL[random.nextInt(specials)];
      field.put(
          to,
          at,
          field.bytes == 4
              ? Float.floatToRawIntBits((float) value)
              : Double.doubleToRawLongBits(value));
    } else {
      long top = 1L << (8 * field.bytes - 1);
      long[] edges = {0, 0, 1, -1, top, top - 1};
      field.put(to, at, plain ? random.nextLong() : edges[random.nextInt(edges.length)]);
    }
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private MemorySegment unaligned(ByteBuffer content) {
    int bytes = content.capacity();
    MemorySegment room =
        random.nextBoolean()
            ? Arena.ofAuto().allocate(bytes + 1L)
            : MemorySegment.ofArray(new int[bytes / 4 + 1]);
    return room.asSlice(1, bytes).copyFrom(MemorySegment.ofArray(content.array()));
  }

  @Test
  void sumsOfDoublesAreTheSameInEveryKindOfSegment() {
    ByteBuffer left = elements(ElementType.DOUBLE, 100);
    ByteBuffer right = elements(ElementType.DOUBLE, 100);
    ByteBuffer expected = buffer(800);
    for (int at = 0; at < 800; at += 8) {
      define(Operator.SUM, ElementType.DOUBLE, left, right, expected, at);
    }
    for (int kinds = 0; kinds < 3 * 27; kinds++) {
      MemorySegment[] operands = new MemorySegment[3];
      for (int i = 0, rest = kinds / 3; i < 3; i++, rest /= 3) {
        operands[i] =
            rest % 3 == 0
                ? Arena.ofAuto().allocate(800)
                : MemorySegment.ofArray(new double[101]).asSlice(rest % 3 * 4L, 800);
        operands[i].copyFrom(MemorySegment.ofArray((i == 0 ? left : right).array()));
      }
      MemorySegment target = operands[kinds % 3];
      reducer.combine(
          Operation.of(Operator.SUM, ElementType.DOUBLE), operands[0], operands[1], target);
      assertThat(target.toArray(JAVA_BYTE)).as("kinds %d", kinds).isEqualTo(expected.array());
    }
  }

  @Test
  void aCombinerGetsItsOperandsInOrderWhicheverIsTheTarget() {
    Operation keepLeft = new Operation.Custom(5000, false, (in, inOut) -> inOut.copyFrom(in));
    for (int target = 0; target < 3; target++) {
      byte[][] operands = new byte[3][15_000];
      Arrays.stream(operands).forEach(random::nextBytes);
      byte[] left = operands[0].clone();
      reducer.combine(
          keepLeft,
          MemorySegment.ofArray(operands[0]),
          MemorySegment.ofArray(operands[1]),
          MemorySegment.ofArray(operands[target]));
      assertThat(operands[target]).isEqualTo(left);
    }
  }

  @Test
  void anOperatorThatATypeLacksIsRefused() {
    assertThatThrownBy(() -> Operation.of(Operator.BITWISE_OR, ElementType.DOUBLE))
        .hasMessageContainingAll("BITWISE_OR", "DOUBLE");
  }
}
