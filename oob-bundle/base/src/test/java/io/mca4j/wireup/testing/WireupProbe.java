package io.mca4j.wireup.testing;

import io.mca4j.framework.Answer;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wireup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One rank of a {@link WireupContract} job: drives a component, and prints what it sees. */
public final class WireupProbe {
  static final int ABORT_STATUS = 7;
  static final String ABORT_MESSAGE = "the probe gives up";

  private WireupProbe() {}

  /** Plays the part that the contract has put in {@code args}. */
  public static void run(McaComponent<Wireup> component, McaContext context, String... args)
      throws Exception {
    if (component.query(context) instanceof Answer.Declined(String reason)) {
      System.out.println("declined " + reason);
      return;
    }
    Wireup wireup = component.open(context);
    wireup.init();
    Identity self = wireup.identity();
    wireup.join(card(self.rank()), new Deaf());
    boolean last = self.rank() == self.size() - 1;
    if (args[0].equals("abort") && last) {
      wireup.abort(ABORT_STATUS, ABORT_MESSAGE);
      System.exit(ABORT_STATUS);
    }
    Path lateness = Path.of(args[1]);
    if (last) {
      // The others are in leave by now, and must stay there.
      Thread.sleep(300);
      Files.writeString(lateness, "leaving");
    }
    while (!wireup.leaveWaitsForAll() && !Files.exists(lateness)) {
      Thread.sleep(10); // In a job, the base waits for the others.
    }
    wireup.leave();
    boolean cards =
        IntStream.range(0, self.size()).allMatch(rank -> wireup.card(rank).equals(card(rank)));
    System.out.println(
        String.join(
            " ",
            "rank",
            "" + self.rank(),
            "" + self.size(),
            "" + self.localSize(),
            "" + self.incarnation(),
            "" + cards,
            "" + Files.exists(lateness),
            self.jobId(),
            "" + self.secret().length(),
            "" + self.secret().hashCode()));
    wireup.finish();
    component.close();
  }

  /** Rank 0's card is empty, and rank 1's is the longest, with every printable character. */
  private static String card(int rank) {
    int length = rank == 1 ? Wireup.MAX_CARD_CHARS : 100 * rank;
    return IntStream.range(0, length)
        .mapToObj(i -> Character.toString(' ' + (i + rank) % ('~' - ' ' + 1)))
        .collect(Collectors.joining());
  }

  private static final class Deaf implements Wireup.Listener {
    @Override
    public void onCard(int rank, String card) {}

    @Override
    public void onFailure(int rank, String reason) {}
  }
}
