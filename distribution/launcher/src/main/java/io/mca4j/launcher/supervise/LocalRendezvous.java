package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.Message;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rendezvous of a job whose ranks all belong to one launcher. */
public final class LocalRendezvous implements Rendezvous {
  private final int size;
  private final Map<Integer, String> cards = new TreeMap<>();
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
        List<String> all = List.copyOf(cards.values());
        (started ? Set.of(join.rank()) : cards.keySet())
            .forEach(rank -> answer(new Message.Joined(rank, all)));
        started = true;
      }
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
