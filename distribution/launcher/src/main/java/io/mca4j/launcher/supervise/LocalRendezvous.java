package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.Message;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rendezvous of a job whose ranks all belong to one launcher. */
public final class LocalRendezvous implements Rendezvous {
  /** All cards for each rank would be gigabytes in a job of thousands. */
  static final int CARDS_PER_ANSWER = 64;

  private final int size;
  private final NavigableMap<Integer, String> cards = new TreeMap<>();
  private final Set<Integer> left = new HashSet<>();
  private @Nullable Ranks ranks;
  private boolean started;

  public LocalRendezvous(int size) {
    this.size = size;
  }

  @Override
  public void open(Ranks ranks) {
    this.ranks = ranks;
  }

  @Override
  @SuppressWarnings("IfChainToSwitch") // For a switch the JVM would make a class at every start.
  public void accept(Message request) {
    if (request instanceof Message.Join join) {
      publish(join.rank(), join.card());
      if (cards.size() == size) {

        (started ? Set.of(join.rank()) : cards.keySet()).forEach(rank -> sendCards(rank, rank));
        started = true;
      }
    } else if (request instanceof Message.WantCard want) {
      sendCards(want.rank(), want.peer());
    } else if (request instanceof Message.Republish news) {
      publish(news.rank(), news.card());
    } else if (request instanceof Message.Leave leave) {
      left.add(leave.rank());
      if (left.size() == size) {
        answer(Message.Event.RELEASED);
      }
    } else if (request instanceof Message.Restart restart) {
      left.remove(restart.rank());
      if (!started) {
        cards.remove(restart.rank());
      }
    }
  }

  private void sendCards(int rank, int around) {
    int first = around - around % CARDS_PER_ANSWER;
    answer(
        new Message.Cards(
            rank, first, List.copyOf(cards.subMap(first, first + CARDS_PER_ANSWER).values())));
  }

  private void publish(int rank, String card) {
    cards.put(rank, card);
    if (started) {
      answer(new Message.NewCard(rank, card));
    }
  }

  private void answer(Message answer) {
    Objects.requireNonNull(ranks).deliver(answer);
  }
}
