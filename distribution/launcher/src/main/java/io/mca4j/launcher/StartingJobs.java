package io.mca4j.launcher;

import io.mca4j.launcher.session.Sessions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Lets {@code mca shell --job j} directly follow {@code mca run --name j &}. A name that no process
 * is about to take is still refused at once.
 */
final class StartingJobs {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private StartingJobs() {}

  /** Waits while a job of this name is being started and is not listed yet. */
  static void await(Sessions sessions, String name) throws InterruptedException {
    long start = System.nanoTime();
    while (sessions.list().stream().noneMatch(job -> job.name().equals(name))
        && System.nanoTime() - start < PATIENCE.toNanos()
        && isStarting(name)) {
      Thread.sleep(100);
    }
  }

  private static boolean isStarting(String name) {
    Optional<String> me = ProcessHandle.current().info().user();
    return ProcessHandle.allProcesses()
        .map(ProcessHandle::info)
        .filter(process -> process.user().equals(me))
        .flatMap(process -> process.arguments().stream())
        .map(List::of)
        .filter(
            words ->
                words.stream()
                    .anyMatch(word -> word.endsWith("mca") || word.equals(Main.class.getName())))
        .anyMatch(
            words ->
                words.contains("--name=" + name)
                    || Collections.indexOfSubList(words, List.of("--name", name)) >= 0);
  }
}
