package io.mca4j.mpool.internal;

import io.mca4j.framework.McaException;
import io.mca4j.mpool.spi.Hints;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hints as a request gives them: {@code key=value}, separated by commas.
 *
 * @param pool the pool that they name, if any
 * @param hints the rest
 */
record HintText(@Nullable String pool, Hints hints) {
  static final int MAX_LENGTH = 1024;

  static HintText parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new McaException(
          "mpool: the hints have %s characters; the limit is %s."
              .formatted(text.length(), MAX_LENGTH));
    }
    Map<String, String> values = new HashMap<>();
    for (String item : text.split(",", -1)) {
      if (item.isBlank()) {
        continue;
      }
      int equals = item.indexOf('=');
      String key = item.substring(0, Math.max(equals, 0)).strip();
      String value = item.substring(equals + 1).strip();
      if (key.isEmpty() || value.isEmpty()) {
        throw invalid(
            text,
            "'"
                + item.strip()
                + "' is not key=value. Write, for example, mpool=hugepage,page_size=2M.");
      }
      String earlier = values.put(key, value);
      if (earlier != null && !earlier.equals(value)) {
        throw invalid(text, key + " has two values. Give one.");
      }
    }
    String pool = values.remove("mpool");
    String pageSize = values.remove("page_size");
    return new HintText(
        pool,
        new Hints(
            pageSize == null ? OptionalLong.empty() : OptionalLong.of(pageBytes(text, pageSize)),
            values));
  }

  static McaException invalid(String text, String problemAndFix) {
    return new McaException("mpool: in the hints '" + text + "', " + problemAndFix);
  }

  private static long pageBytes(String text, String value) {
    Matcher size =
        Pattern.compile("([0-9]{1,10}) *(?:([kmg])i?)?b?").matcher(value.toLowerCase(Locale.ROOT));
    if (size.matches()) {
      long number = Long.parseLong(size.group(1));
      long bytes = number << (size.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(size.group(2))));
      if (Long.bitCount(number) == 1 && bytes > 0) {
        return bytes;
      }
    }
    throw invalid(
        text,
        "page_size="
            + value
            + " is not a power of two in bytes, K, M or G. Write, for example, page_size=2M.");
  }
}
