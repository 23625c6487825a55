package io.mca4j.selector.params;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers with units. A reading that may surprise is reported to {@code doubts}. */
final class Quantities {
  /** Far more than any number needs; it keeps the arithmetic short. */
  private static final int MAX_LENGTH = 64;

  private static final Pattern NUMBER =
      Pattern.compile("([+-]?)(?:0x([0-9a-f]+)|([0-9]+(?:\\.[0-9]+)?|\\.[0-9]+))\\h*(\\p{L}*)");
  private static final String INT_FORM = "Write a whole number, such as 7, -5 or 0x10.";
  private static final String SIZE_FORM =
      "Write bytes, or a number with k, m, g or t, such as 4096, 64k or 1.5g.";
  private static final String DURATION_FORM =
      "Write a number with ns, us, ms, s, m, h or d, such as 250ms or 1.5s.";

  private enum TimeScale {
    D(86_400_000_000_000L, "day", "days"),
    H(3_600_000_000_000L, "hr", "hour", "hours"),
    M(60_000_000_000L, "min", "minute", "minutes"),
    S(1_000_000_000L, "sec", "second", "seconds"),
    MS(1_000_000L, "msec"),
    US(1_000L, "usec", "\u00B5s", "\u03BCs"),
    NS(1L, "nsec");

    final long nanos;
    final String spellings;

    TimeScale(long nanos, String... others) {
      this.nanos = nanos;
      this.spellings = " " + symbol() + " " + String.join(" ", others) + " ";
    }

    String symbol() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private record Amount(BigDecimal number, boolean fraction, String unit) {}

  private Quantities() {}

  static int integer(String text, Consumer<String> doubts) throws BadValue {
    String wrong = "is not an int. " + INT_FORM;
    Amount amount = amount(text, wrong, doubts);
    if (amount.fraction || amount.unit.length() > 1 || amount.unit.equals("b")) {
      throw new BadValue(wrong);
    }
    try {
      return amount.number.multiply(binaryScale(amount.unit, wrong)).intValueExact();
    } catch (ArithmeticException e) {
      throw new BadValue(
          "is out of range. An int lies between %s and %s."
              .formatted(Integer.MIN_VALUE, Integer.MAX_VALUE));
    }
  }

  static long size(String text, Consumer<String> doubts) throws BadValue {
    String wrong = "is not a size. " + SIZE_FORM;
    Amount amount = amount(text, wrong, doubts);
    BigDecimal scale = binaryScale(amount.unit, wrong);
    if (amount.number.signum() < 0) {
      throw new BadValue("is negative. " + SIZE_FORM);
    }
    if (amount.fraction && scale.longValue() == 1) {
      throw new BadValue("is a fraction of a byte. " + SIZE_FORM);
    }
    return whole(amount.number.multiply(scale), "bytes", "A size is less than 8388608t.", doubts);
  }

  static Duration duration(String text, Consumer<String> doubts) throws BadValue {
    String wrong = "is not a duration. " + DURATION_FORM;
    Amount amount = amount(text, wrong, doubts);
    if (amount.number.signum() < 0) {
      throw new BadValue("is negative. " + DURATION_FORM);
    }
    if (amount.unit.isEmpty()) {
      if (amount.number.signum() == 0) {
        return Duration.ZERO;
      }
      throw new BadValue("has no unit. " + DURATION_FORM);
    }
    for (TimeScale scale : TimeScale.values()) {
      if (scale.spellings.contains(" " + amount.unit + " ")) {
        BigDecimal nanos = amount.number.multiply(BigDecimal.valueOf(scale.nanos));
        return Duration.ofNanos(whole(nanos, "ns", "A duration is at most 106751d.", doubts));
      }
    }
    throw new BadValue(wrong);
  }

  /** Returns the duration in the largest unit that keeps it whole. */
  static String format(Duration duration) {
    long nanos = duration.toNanos();
    for (TimeScale scale : TimeScale.values()) {
      if (nanos != 0 && nanos % scale.nanos == 0) {
        return nanos / scale.nanos + scale.symbol();
      }
    }
    return "0s";
  }

  private static long whole(BigDecimal exact, String unit, String limit, Consumer<String> doubts)
      throws BadValue {
    BigDecimal floor = exact.setScale(0, RoundingMode.FLOOR);
    if (floor.toBigInteger().bitLength() >= Long.SIZE) {
      throw new BadValue("is too large. " + limit);
    }
    if (floor.compareTo(exact) != 0) {
      doubts.accept("is rounded down to " + floor + " " + unit + ".");
    }
    return floor.longValue();
  }

  private static BigDecimal binaryScale(String unit, String wrong) throws BadValue {
    int shift =
        switch (unit) {
          case "", "b" -> 0;
          case "k", "kb", "kib" -> 10;
          case "m", "mb", "mib" -> 20;
          case "g", "gb", "gib" -> 30;
          case "t", "tb", "tib" -> 40;
          default -> throw new BadValue(wrong);
        };
    return BigDecimal.valueOf(1L << shift);
  }

  private static Amount amount(String text, String wrong, Consumer<String> doubts) throws BadValue {
    Matcher parts = NUMBER.matcher(text.toLowerCase(Locale.ROOT));
    if (text.length() > MAX_LENGTH || !parts.matches()) {
      throw new BadValue(wrong);
    }
    String hex = parts.group(2);
    String digits = Objects.requireNonNullElse(parts.group(3), "");
    boolean fraction = digits.contains(".");
    BigDecimal number;
    if (hex != null) {
      number = new BigDecimal(new BigInteger(hex, 16));
    } else if (!fraction && digits.length() > 1 && digits.startsWith("0")) {
      number = octal(digits, doubts);
    } else {
      number = new BigDecimal(digits);
    }
    return new Amount(
        "-".equals(parts.group(1)) ? number.negate() : number,
        fraction,
        Objects.requireNonNull(parts.group(4)));
  }

  /** Open MPI reads a leading zero as C does, and files that are shared with it must agree. */
  private static BigDecimal octal(String digits, Consumer<String> doubts) throws BadValue {
    if (digits.contains("8") || digits.contains("9")) {
      throw new BadValue(
          "starts with 0, which means octal, but has the digit 8 or 9. Leave out the leading 0.");
    }
    var number = new BigInteger(digits, 8);
    if (!number.equals(new BigInteger(digits))) {
      doubts.accept(
          "starts with 0, so it is read as octal: "
              + number
              + ". Leave out the leading 0 for a decimal number.");
    }
    return new BigDecimal(number);
  }
}
