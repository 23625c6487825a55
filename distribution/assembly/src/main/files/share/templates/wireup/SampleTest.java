package example.sample;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.wireup.testing.WireupContract;
import io.mca4j.wireup.testing.WireupProbe;
import java.util.List;

class SampleTest extends WireupContract {
  private static final String LAUNCHER =
      """
      export JOB_SIZE=$1 JOB_FOLDER=$(mktemp -d); shift; status=0
      for rank in $(seq 0 $((JOB_SIZE - 1))); do JOB_RANK=$rank "$@" & pids="$pids $!"; done
      for pid in $pids; do wait $pid || status=$?; done
      exit $status
      """;

  @Override
  protected List<String> launcher(int ranks) {
    return List.of("sh", "-c", LAUNCHER, "sh", Integer.toString(ranks));
  }

  @Override
  protected Class<?> probe() {
    return Probe.class;
  }

  static final class Probe {
    public static void main(String[] args) throws Exception {
      WireupProbe.run(new SampleComponent(), new TestContext(), args);
    }
  }
}
