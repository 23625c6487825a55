package io.mca4j.wireup.direct;

import io.mca4j.wireup.direct.Message.Verb;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who is in the job. It keeps nothing that the ranks cannot tell it again, so a restarted rank 0
 * rebuilds it from their greetings. Threads: any.
 */
final class Roster {
  /** The way to one process. It does not block. */
  interface Connection {
    void send(Message message);
  }

  private static final int MAX_NAMED = 16;

  private static final class Member {
    @Nullable Connection connection;
    String network = "";
    String host = "";

    /** Whether its process has been welcomed, possibly by an earlier rank 0. */
    boolean welcomed;

    @Nullable Message card;
    @Nullable Message failure;
    boolean left;
    long lostNs;
  }

  private final List<Member> members;
  private final Map<Connection, Integer> ranks = new HashMap<>();
  private final int[] incarnations;
  private final Duration timeout;
  private final String limit;
  private final LongSupplier clock;
  private final Consumer<String> warn;
  private final Consumer<String> warnOfRefusal;
  private String jobId = "";
  private boolean formed;
  private boolean logged;
  private @Nullable Message ending;

  Roster(
      int size,
      Duration timeout,
      String limit,
      LongSupplier clock,
      Consumer<String> warn,
      Consumer<String> warnOfRefusal) {
    members = IntStream.range(0, size).mapToObj(_ -> new Member()).toList();
    incarnations = new int[size];
    this.timeout = timeout;
    this.limit = limit;
    this.clock = clock;
    this.warn = warn;
    this.warnOfRefusal = warnOfRefusal;
  }

  /** Returns "rank 2" or "ranks 1, 2", for those of a job that a test picks. */
  static String name(int size, IntPredicate which) {
    int[] found = IntStream.range(0, size).filter(which).toArray();
    return (found.length == 1 ? "rank " : "ranks ")
        + Arrays.stream(found)
            .limit(MAX_NAMED)
            .mapToObj(String::valueOf)
            .collect(Collectors.joining(", "))
        + (found.length > MAX_NAMED ? " and " + (found.length - MAX_NAMED) + " more" : "");
  }

  synchronized void onHello(Connection from, Message hello) {
    int rank = hello.number(0);
    String itsJob = hello.text(4);
    int[] known = hello.numbersFrom(5);
    String objection = objection(rank, hello.number(1), itsJob, known);
    if (objection != null) {
      warnOfRefusal.accept(
          "Refused rank " + rank + " on " + hello.text(3) + ": " + objection + ".");
      if (!itsJob.isEmpty() && hello.number(1) != members.size()) {
        // Its job runs, so this rank 0 is the one in error. Hung up on, it waits for the right one.
        throw new IllegalArgumentException(objection);
      }
      from.send(Message.of(Verb.REFUSE, objection));
      return;
    }
    Member member = members.get(rank);
    if (itsJob.isEmpty()
        && (ending != null || member.failure != null || (member.left && !logged))) {
      // The ranks are probably being restarted one by one, and rank 0's turn will come.
      from.send(
          Message.of(
              Verb.WAIT,
              "a new rank 0, since the job at this address cannot take rank " + rank + " back"));
      return;
    }
    ranks.remove(member.connection);
    ranks.put(from, rank);
    member.connection = from;
    member.network = hello.text(2);
    member.host = hello.text(3);
    member.welcomed = !itsJob.isEmpty();
    if (member.welcomed) {
      jobId = itsJob;
      Arrays.setAll(incarnations, each -> Math.max(incarnations[each], known[each]));
    }
    if (formed) {
      if (!member.welcomed) {
        broadcast(Message.of(Verb.RESTART, rank, ++incarnations[rank]));
      }
      welcome(member);
    } else if (ranks.size() == members.size()) {
      form();
    } else {
      reportMissing();
    }
  }

  private @Nullable String objection(int rank, int size, String itsJob, int[] known) {
    if (size != members.size()) {
      return "its " + Settings.SIZE + " is " + size + ", and rank 0's is " + members.size();
    }
    Member member = members.get(rank);
    if (itsJob.isEmpty()) {
      return member.connection == null
          ? null
          : "rank "
              + rank
              + " is claimed twice: a process on "
              + member.host
              + " has it. Give each its own "
              + Settings.RANK;
    }
    if (!jobId.isEmpty() && !jobId.equals(itsJob)) {
      return "it belongs to another job than the one that is now at this address";
    }
    return known[rank] < incarnations[rank] || (member.connection != null && !member.welcomed)
        ? "another process has taken over rank " + rank
        : null;
  }

  private void reportMissing() {
    broadcast(
        Message.of(
            Verb.WAIT,
            name(members.size(), rank -> members.get(rank).connection == null)
                + " of "
                + members.size()));
  }

  private void form() {
    formed = true;
    if (jobId.isEmpty()) {
      jobId = UUID.randomUUID().toString();
    } else {
      Arrays.setAll(
          incarnations, rank -> incarnations[rank] + (members.get(rank).welcomed ? 0 : 1));
    }
    members.forEach(this::welcome);
  }

  private void welcome(Member member) {
    member.welcomed = true;
    long neighbours =
        members.stream().filter(other -> other.network.equals(member.network)).count();
    send(member, Message.of(Verb.WELCOME, jobId, neighbours).and(incarnations));
    for (Member other : members) {
      send(member, other.card);
      send(member, other.failure);
    }
    send(member, ending);
  }

  synchronized void onMessage(Connection from, Message message) {
    Integer rank = ranks.get(from);
    if (rank == null) {
      return;
    }
    Member member = members.get(rank);
    switch (message.verb()) {
      case PROTECT -> logged = true;
      case CARD -> {
        member.card = Message.of(Verb.CARD, rank, message.text(1));
        broadcast(member.card);
      }
      case LEAVE -> {
        member.left = true;
        if (members.stream().allMatch(each -> each.left)) {
          end(Message.of(Verb.RELEASE));
        }
      }
      case ABORT -> end(message);
      default -> throw new IllegalArgumentException("A rank does not send " + message.verb());
    }
  }

  private void end(Message last) {
    if (ending == null) {
      ending = last;
      broadcast(last);
    }
  }

  synchronized void onLoss(Connection connection) {
    Integer rank = ranks.remove(connection);
    if (rank == null) {
      return;
    }
    Member member = members.get(rank);
    member.connection = null;
    member.lostNs = clock.getAsLong();
    if (!formed) {
      reportMissing();
    } else if (ending != null) {
      return;
    } else if (logged || member.card == null) {
      // It must come back even if it had finished: a peer may yet need its log.
      member.left = false;
      warn.accept(
          "Lost rank "
              + rank
              + " on "
              + member.host
              + ". The job waits for it to be started again.");
    } else if (!member.left) {
      fail(
          rank, "its process ended or its host went silent, and the job does not log its messages");
    }
  }

  /** Gives up the ranks that have been away for too long. */
  synchronized void expire() {
    for (int rank = 0; formed && ending == null && rank < members.size(); rank++) {
      Member member = members.get(rank);
      if (member.connection == null
          && !member.left
          && member.failure == null
          && clock.getAsLong() - member.lostNs > timeout.toNanos()) {
        fail(rank, "it did not come back within " + limit);
      }
    }
  }

  private void fail(int rank, String reason) {
    Member member = members.get(rank);
    member.failure = Message.of(Verb.FAIL, rank, reason);
    broadcast(member.failure);
  }

  private void broadcast(Message message) {
    for (Member member : members) {
      // One that is about to be welcomed gets the whole state then.
      if (member.welcomed || !formed) {
        send(member, message);
      }
    }
  }

  private static void send(Member member, @Nullable Message message) {
    if (member.connection != null && message != null) {
      member.connection.send(message);
    }
  }
}
