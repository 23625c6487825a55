package io.mca4j.monitor.record;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one incarnation of a rank records. It is only appended to, so that it suits any shared file
 * system and a kill leaves a valid start. It lasts no longer than the job, and so has no version.
 *
 * <pre>
 * record:  0 kind   4 n (int)   8 t   16 a   24 b   32 c (longs);  a TEXT is followed by its bytes
 * </pre>
 *
 * Threads: one at a time.
 */
public final class RecordFile implements AutoCloseable {
  /** What a record's fields mean. Times are of {@link System#nanoTime}. */
  public enum Kind {
    /** Gives the next text its number, from 0. n: its length in bytes. */
    TEXT,
    /** t: the program's first call. n: the host's name. a: the time since 1970, less t. */
    BEGIN,
    /** a: rank 0's clock, less this one. b: the round trip that measured it. */
    CLOCK,
    /** From t to a. b: the time spent in calls. c: the trace's events that were dropped. */
    PERIOD,
    /** Since the last: a messages with b bytes went to rank n. */
    TRAFFIC,
    /** Since the last: a messages had a length of n bits. */
    SIZES,
    /**
     * A sample of waiting, worth c. The call from t to a was at site n, and last heard of rank b.
     */
    WAIT,
    /** The call that began at t is still going on. n: its name. a: its thread. b: its site. */
    OPEN,
    /** That call has ended after all. */
    CLOSED,
    /** Text n says what was swapped at t. */
    SWAP,
    /** For the trace: call n lasted from t to a, on thread b. */
    CALL,
    /** For the trace: at t, message a left for rank n, with b bytes. c: the thread. */
    SEND,
    /** For the trace: at t, message a of rank n was matched. b: 1 inside a call. c: the thread. */
    MATCH
  }

  /** Takes the records of a file, but for the texts. */
  public interface Reader {
    void accept(Kind kind, int n, long t, long a, long b, long c, List<String> texts)
        throws IOException;
  }

  private static final int RECORD_BYTES = 40;
  private static final int MAX_TEXT_CHARS = 1000;

  private final FileChannel file;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(256 << 10);
  private final Map<String, Integer> texts = new HashMap<>();
  private @Nullable IOException failure;

  public RecordFile(Path path) throws IOException {
    file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  public static Path path(Path folder, int rank, int incarnation) {
    return folder.resolve(rank + "." + incarnation);
  }

  @SuppressWarnings("EnumOrdinal") // read by the same release
  public void add(Kind kind, int n, long t, long a, long b, long c) {
    if (buffer.remaining() < RECORD_BYTES + 4 * MAX_TEXT_CHARS) {
      flush();
    }
    buffer.putInt(kind.ordinal()).putInt(n).putLong(t).putLong(a).putLong(b).putLong(c);
  }

  /** Returns the number of a text, which is recorded if it is new. */
  public int text(String text) {
    Integer known = texts.get(text);
    if (known != null) {
      return known;
    }
    byte[] bytes =
        text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS)).getBytes(StandardCharsets.UTF_8);
    add(Kind.TEXT, bytes.length, 0, 0, 0, 0);
    buffer.put(bytes);
    texts.put(text, texts.size());
    return texts.size() - 1;
  }

  /** A full disk must not fail the program's call, so a failure waits for {@link #close}. */
  void flush() {
    boolean interrupted = Thread.interrupted(); // An interrupt would close the channel.
    try {
      for (buffer.flip(); failure == null && buffer.hasRemaining(); ) {
        file.write(buffer);
      }
    } catch (IOException e) {
      failure = e;
    }
    buffer.clear();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() throws IOException {
    flush();
    file.close();
    if (failure != null) {
      throw failure;
    }
  }

  /** Reads up to the last whole record. */
  @SuppressWarnings("EnumOrdinal")
  public static void read(Path path, Reader reader) throws IOException {
    Kind[] kinds = Kind.values();
    List<String> texts = new ArrayList<>();
    ByteBuffer record = ByteBuffer.allocate(RECORD_BYTES);
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
      while (true) {
        in.readFully(record.clear().array());
        Kind kind = kinds[record.getInt()];
        int n = record.getInt();
        if (kind == Kind.TEXT) {
          texts.add(new String(in.readNBytes(n), StandardCharsets.UTF_8));
        } else {
          reader.accept(
              kind,
              n,
              record.getLong(),
              record.getLong(),
              record.getLong(),
              record.getLong(),
              texts);
        }
      }
    } catch (EOFException _) {
      // A killed rank may have left half a record.
    }
  }
}
