package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.Protocol;
import io.mca4j.vprotocol.testing.ProtocolContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

final class PessimistContractTest extends ProtocolContract {
  @TempDir Path folder;

  @Override
  protected Protocol open(Cluster cluster, int rank) {
    return new Pessimist(
        cluster.wiring(rank),
        cluster.rank(rank).notices(),
        Cluster.defaults().with(PessimistComponent.LIMIT, 1L << 30),
        () -> FileStorage.in(folder.resolve("rank-" + rank)),
        Log.MIN_CHUNK_BYTES,
        null);
  }
}
