import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Job;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;

/** The work of {@link ThroughMpj}, in the quickest way that {@link Job} offers for arrays. */
public class ThroughJob {
  public static void main(String[] args) {
    int repeats = Integer.parseInt(args[0]);
    Job job = Job.current();
    int rank = job.rank();
    Status status = new Status();
    Operation sum = Operation.of(Operator.SUM, ElementType.DOUBLE);
    for (int doubles : Timing.DOUBLES) {
      MemorySegment values = MemorySegment.ofArray(new double[doubles]);
      MemorySegment sums = MemorySegment.ofArray(new double[doubles]);
      Timing.report(
          "pingpong",
          doubles,
          repeats,
          rank,
          () -> {
            if (rank == 0) {
              job.send(values, 1, 0);
              job.receive(values, 1, 0, status);
            } else {
              job.receive(values, 0, 0, status);
              job.send(values, 0, 0);
            }
          });
      Timing.report("allreduce", doubles, repeats, rank, () -> job.allReduce(values, sums, sum));
    }
  }
}
