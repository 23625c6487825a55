package io.mca4j.benchmarks.messaging;

import io.mca4j.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Notes rank 0's pid and start time in the folder given, as "begun", and runs until "end" is there.
 */
public final class Begin {
  private Begin() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Job job = Job.current();
    job.clock(); // After a restart, this is the first step of the replay.
    long now = System.currentTimeMillis();
    Path folder = Path.of(args[0]);
    if (job.rank() == 0) {
      Path draft =
          Files.writeString(folder.resolve("draft"), ProcessHandle.current().pid() + " " + now);
      Files.move(draft, folder.resolve("begun"));
    }
    while (!Files.exists(folder.resolve("end"))) {
      Thread.sleep(50);
    }
  }
}
