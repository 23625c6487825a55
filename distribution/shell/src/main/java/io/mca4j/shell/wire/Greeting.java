package io.mca4j.shell.wire;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What a rank says first. Its layout is fixed, so that any release can tell the version.
 *
 * @param rank its rank
 * @param size the number of ranks in its job, on all hosts
 */
public record Greeting(int rank, int size) {
  private static final int MAGIC = 0x6d636173;
  private static final int VERSION = 2;

  public void write(DataOutput out) throws IOException {
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.writeInt(rank);
    out.writeInt(size);
  }

  public static Greeting read(DataInput in) throws IOException {
    if (in.readInt() != MAGIC) {
      throw new IOException("the socket is not an mca4j shell's");
    }
    int version = in.readInt();
    if (version != VERSION) {
      throw new IOException(
          ("the rank speaks version %s of the shell protocol, and this mca version %s; use the mca"
                  + " that started the job")
              .formatted(version, VERSION));
    }
    return new Greeting(in.readInt(), in.readInt());
  }
}
