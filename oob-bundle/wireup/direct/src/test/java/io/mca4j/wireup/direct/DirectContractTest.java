package io.mca4j.wireup.direct;

import io.mca4j.wireup.testing.WireupContract;
import io.mca4j.wireup.testing.WireupProbe;
import java.nio.file.Path;
import java.util.List;

/** The launcher is a shell loop, which starts rank 0 last. */
class DirectContractTest extends WireupContract {
  private static final String LOOP =
      """
      n=$1; shift; umask 077; echo 0123456789abcdef-secret > "$TMPDIR/secret"
      for r in $(seq $((n - 1)) -1 0); do RANK=$r SIZE=$n "$@" & pids="$pids $!"; done
      for p in $pids; do wait $p; s=$?; [ "${status:-$s}" = $s ] || exit 99; status=$s; done
      exit $status
      """;

  @Override
  protected List<String> launcher(int ranks) {
    return List.of("sh", "-c", LOOP, "sh", "" + ranks);
  }

  @Override
  protected Class<?> probe() {
    return Probe.class;
  }

  static final class Probe {
    public static void main(String[] args) throws Exception {
      var variables = System.getenv();
      int size = Integer.parseInt(variables.getOrDefault("SIZE", "0"));
      WireupProbe.run(
          new DirectComponent(System::exit),
          DirectWireupTest.context(
              Path.of(variables.get("TMPDIR")),
              size == 0 ? "" : "127.0.0.1:7000",
              Integer.parseInt(variables.getOrDefault("RANK", "-1")),
              size),
          args);
    }
  }
}
