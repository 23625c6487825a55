package io.mca4j.shell.wire;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The one encoding of what shells, launchers and ranks tell each other: public records and enums of
 * mca4j, lists, maps with text keys, text, bytes, numbers, booleans and null.
 *
 * <p>A frame is its length and one value. A value is a letter for its type, then its parts. A
 * record or an enum carries its class's name, so to rename or reshape one is to change the format.
 */
public final class Codec {
  private Codec() {}

  /** Returns the frame that holds a value. */
  public static byte[] encode(Object value) {
    var bytes = new ByteArrayOutputStream();
    try {
      var out = new DataOutputStream(bytes);
      out.writeInt(0);
      put(out, value);
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalArgumentException(e);
    }
    return ByteBuffer.wrap(bytes.toByteArray()).putInt(bytes.size() - Integer.BYTES).array();
  }

  /** Reads one frame, and nothing beyond it. */
  public static <T> T read(InputStream source, Class<T> type, int maxBytes) throws IOException {
    var in = new DataInputStream(source);
    int length = in.readInt();
    if (length < 0 || length > maxBytes) {
      throw new IOException("a length of " + length + " is outside the limit of " + maxBytes);
    }
    byte[] frame = new byte[length];
    in.readFully(frame);
    try {
      return type.cast(Objects.requireNonNull(take(ByteBuffer.wrap(frame))));
    } catch (ReflectiveOperationException | RuntimeException | StackOverflowError e) {
      throw new IOException("it sent no " + type.getSimpleName() + " of this release", e);
    }
  }

  // Not a switch over types, for which the JVM would make a class at every start.
  @SuppressWarnings({"IfChainToSwitch", "EnumOrdinal"})
  private static void put(DataOutputStream out, @Nullable Object value)
      throws IOException, ReflectiveOperationException {
    if (value == null) {
      out.write('N');
    } else if (value instanceof Boolean flag) {
      out.write(flag ? 'T' : 'F');
    } else if (value instanceof Integer || value instanceof Long) {
      out.write(value instanceof Long ? 'J' : 'I');
      out.writeLong(((Number) value).longValue());
    } else if (value instanceof String text) {
      putBytes(out, 'S', text.getBytes(StandardCharsets.UTF_8));
    } else if (value instanceof byte[] bytes) {
      putBytes(out, 'B', bytes);
    } else if (value instanceof List<?> items) {
      out.write('L');
      out.writeInt(items.size());
      for (Object item : items) {
        put(out, item);
      }
    } else if (value instanceof Map<?, ?> map) {
      out.write('M');
      out.writeInt(map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        put(out, entry.getKey());
        put(out, entry.getValue());
      }
    } else if (value instanceof Enum<?> constant) {
      putBytes(out, 'E', constant.getDeclaringClass().getName().getBytes(StandardCharsets.UTF_8));
      out.writeInt(constant.ordinal());
    } else {
      putBytes(out, 'R', value.getClass().getName().getBytes(StandardCharsets.UTF_8));
      for (RecordComponent part : value.getClass().getRecordComponents()) {
        put(out, part.getAccessor().invoke(value));
      }
    }
  }

  private static void putBytes(DataOutputStream out, char type, byte[] bytes) throws IOException {
    out.write(type);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static @Nullable Object take(ByteBuffer in) throws ReflectiveOperationException {
    return switch (in.get()) {
      case 'N' -> null;
      case 'T' -> true;
      case 'F' -> false;
      case 'I' -> Math.toIntExact(in.getLong());
      case 'J' -> in.getLong();
      case 'S' -> new String(takeBytes(in), StandardCharsets.UTF_8);
      case 'B' -> takeBytes(in);
      case 'L' -> takeValues(in, in.getInt());
      case 'M' -> {
        var map = new TreeMap<@Nullable Object, @Nullable Object>();
        for (int left = in.getInt(); left > 0; left--) {
          map.put(take(in), take(in));
        }
        yield map;
      }
      case 'E' -> takeClass(in).getEnumConstants()[in.getInt()];
      case 'R' -> {
        Class<?> record = takeClass(in).asSubclass(Record.class);
        RecordComponent[] parts = record.getRecordComponents();
        Class<?>[] types = new Class<?>[parts.length];
        for (int i = 0; i < parts.length; i++) {
          types[i] = parts[i].getType();
        }
        yield record.getConstructor(types).newInstance(takeValues(in, parts.length).toArray());
      }
      default -> throw new IllegalArgumentException("Unknown type");
    };
  }

  private static List<@Nullable Object> takeValues(ByteBuffer in, int count)
      throws ReflectiveOperationException {
    List<@Nullable Object> values = new ArrayList<>();
    while (values.size() < count) {
      values.add(take(in));
    }
    return values;
  }

  private static byte[] takeBytes(ByteBuffer in) {
    byte[] bytes = new byte[Objects.checkIndex(in.getInt(), in.remaining() + 1)];
    in.get(bytes);
    return bytes;
  }

  private static Class<?> takeClass(ByteBuffer in) throws ClassNotFoundException {
    String name = new String(takeBytes(in), StandardCharsets.UTF_8);
    if (!name.startsWith("io.mca4j.")) {
      throw new ClassNotFoundException(name);
    }
    return Class.forName(name, false, Codec.class.getClassLoader());
  }
}
