package io.mca4j.examples.application;

import io.mca4j.job.Application;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import java.nio.ByteBuffer;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * In each step a rank sends the step's number to the next rank, and receives the number that the
 * rank before it sent one step earlier. So every update finds messages on their way. The header
 * Example-Steps says when to stop.
 */
@Component
public final class RingApplication implements Application {
  private final Job job;
  private final String version;
  private final long steps;
  private boolean announced;
  private long step;
  private long sum;

  @Activate
  public RingApplication(BundleContext context, @Reference Job job) {
    this.job = job;
    version = context.getBundle().getVersion().toString();
    steps = Long.parseLong(context.getBundle().getHeaders().get("Example-Steps"));
  }

  @Override
  public boolean step() throws InterruptedException {
    if (!announced) {
      announced = true;
      System.out.println(
          "rank "
              + job.rank()
              + " of "
              + job.size()
              + " runs version "
              + version
              + " from step "
              + step);
    }
    if (step > 0) {
      long[] number = {0};
      job.receive(number, (job.rank() + job.size() - 1) % job.size(), 0);
      if (number[0] != step) {
        throw new IllegalStateException("Expected message " + step + ", but got " + number[0]);
      }
      sum += number[0];
    }
    if (step >= steps) {
      long[] total = {sum};
      job.allReduce(total, Reduction.SUM);
      System.out.println("steps " + step + " sum " + total[0]);
      return false;
    }
    job.send(new long[] {++step}, (job.rank() + 1) % job.size(), 0);
    Thread.sleep(10); // In place of work.
    return true;
  }

  @Override
  public byte[] save() {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(step).putLong(sum).array();
  }

  @Override
  public void resume(byte[] state) {
    ByteBuffer in = ByteBuffer.wrap(state);
    step = in.getLong();
    sum = in.getLong();
  }
}
