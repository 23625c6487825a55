package io.mca4j.launcher.supervise;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.launcher.control.Message;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LocalRendezvousTest implements Rendezvous.Ranks {
  private final List<String> heard = new ArrayList<>();
  private final Rendezvous rendezvous = new LocalRendezvous(2);

  @BeforeEach
  void open() {
    rendezvous.open(this);
  }

  @Test
  void aDeadRanksCardDoesNotOpenTheJob() {
    rendezvous.accept(new Message.Join(0, "dead"));
    rendezvous.accept(new Message.Restart(0));
    rendezvous.accept(new Message.Join(1, "b"));
    assertThat(heard).isEmpty();
    rendezvous.accept(new Message.Join(0, "a"));
    assertThat(heard).containsExactly("0 joined [a, b]", "1 joined [a, b]");
  }

  @Test
  void aRankKilledInsideLeaveJoinsAndLeavesAgain() {
    rendezvous.accept(new Message.Join(0, "a"));
    rendezvous.accept(new Message.Join(1, "b"));
    heard.clear();
    rendezvous.accept(new Message.Leave(0));
    rendezvous.accept(new Message.Restart(0));
    rendezvous.accept(new Message.Republish(1, "c"));
    rendezvous.accept(new Message.Leave(1));
    rendezvous.accept(new Message.Join(0, "d"));
    assertThat(heard).containsExactly("1 has c", "0 has d", "0 joined [d, c]");
    rendezvous.accept(new Message.Leave(0));
    assertThat(heard).endsWith("released");
  }

  @Test
  void aRankOfALargeJobGetsTheCardsAroundItsOwnAndAsksForOthers() {
    Rendezvous large = new LocalRendezvous(130);
    large.open(this);
    for (int rank = 0; rank < 130; rank++) {
      large.accept(new Message.Join(rank, "c" + rank));
    }
    assertThat(heard).hasSize(130).endsWith("129 joined [c128, c129]");
    assertThat(heard.getFirst()).endsWith(", c63]");
    large.accept(new Message.WantCard(0, 129));
    assertThat(heard).endsWith("0 joined [c128, c129]");
  }

  @Override
  public void deliver(Message answer) {
    heard.add(
        switch (answer) {
          case Message.Cards some -> some.rank() + " joined " + some.cards();
          case Message.NewCard news -> news.rank() + " has " + news.card();
          default -> answer == Message.Event.RELEASED ? "released" : answer.toString();
        });
  }

  @Override
  public void abort(int status, String message) {
    heard.add(message);
  }
}
