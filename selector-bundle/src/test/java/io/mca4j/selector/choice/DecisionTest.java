package io.mca4j.selector.choice;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.Policy;
import io.mca4j.selector.choice.Evaluation.Outcome;
import io.mca4j.selector.params.SelectionList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Version;

class DecisionTest {
  private static final long SEED = 20_240_607;
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");
  private static final Availability OFFER = new Availability.Offer(OptionalInt.empty());
  private static final SelectionList ALL = new SelectionList(true, List.of(), "toy=");

  @Test
  void theLaterNameWinsATieInAll24Orders() {
    List<List<Candidate>> orders =
        permutations(
            List.of(
                candidate(1, "a", 10),
                candidate(2, "b", 50),
                candidate(3, "c", 50),
                candidate(4, "d", 20)));

    assertThat(orders)
        .hasSize(24)
        .allSatisfy(
            order -> {
              Evaluation first =
                  Decision.decide(new Rules("toy", Policy.ONE, ALL, false), order).getFirst();
              assertThat(first.candidate().name()).isEqualTo("c");
              assertThat(first.reason())
                  .isEqualTo("ties with b; on a tie the later name in alphabetical order wins");
            });
  }

  @Test
  void randomFieldsObeyEveryRuleInAnyOrder() {
    Random random = new Random(SEED);
    for (int round = 0; round < 3000; round++) {
      Rules rules = randomRules(random);
      List<Candidate> field = randomField(random);
      List<Evaluation> evaluations = Decision.decide(rules, field);
      String story = "seed " + SEED + ", round " + round;

      Collections.shuffle(field, random);
      assertThat(Decision.decide(rules, field)).as(story).isEqualTo(evaluations);
      assertThat(evaluations)
          .as(story)
          .extracting(Evaluation::candidate)
          .containsExactlyInAnyOrderElementsOf(field);
      List<Candidate> winners =
          evaluations.stream()
              .filter(each -> each.outcome() == Outcome.WINS)
              .map(Evaluation::candidate)
              .toList();
      assertThat(winners).as(story).isEqualTo(expectedWinners(rules, field));
      Set<String> runnable =
          field.stream()
              .filter(each -> canRun(rules, each))
              .map(Candidate::name)
              .collect(Collectors.toSet());
      assertThat(Diagnosis.problems(rules, evaluations, Set.of()).keySet())
          .as(story)
          .isEqualTo(
              rules.included().stream()
                  .filter(name -> !runnable.contains(name))
                  .collect(Collectors.toSet()));
    }
  }

  @Test
  void onlyThePreferredVersionOfAnAdmittedNameIsQueried() {
    Availability unasked = new Availability.Unasked();
    List<Candidate> field =
        List.of(
            new Candidate(
                1, "a", new Version(1, 0, 0), false, 0, true, OptionalInt.empty(), unasked),
            new Candidate(
                2, "a", new Version(2, 0, 0), false, 0, true, OptionalInt.empty(), unasked),
            new Candidate(
                3, "b", new Version(1, 0, 0), false, 0, true, OptionalInt.empty(), unasked));

    assertThat(
            Decision.decide(
                new Rules(
                    "toy", Policy.MANY, new SelectionList(true, List.of("b"), "toy=^b"), false),
                field))
        .extracting(each -> each.candidate().id() + " " + each.outcome())
        .containsExactly("2 ASK", "1 SUPERSEDED", "3 EXCLUDED");
  }

  /** The rules restated as one query, to check the step-by-step decision against. */
  private static List<Candidate> expectedWinners(Rules rules, List<Candidate> field) {
    Comparator<Candidate> version =
        Comparator.comparing(Candidate::deployed)
            .thenComparing(each -> each.deployed() ? Version.emptyVersion : each.version())
            .thenComparingLong(Candidate::id);
    return field.stream()
        .filter(each -> canRun(rules, each))
        .collect(
            Collectors.toMap(
                Candidate::name, each -> each, java.util.function.BinaryOperator.maxBy(version)))
        .values()
        .stream()
        .filter(each -> each.priority() >= 0 || !rules.list().exclude())
        .sorted(
            Comparator.comparingInt(Candidate::priority)
                .thenComparing(each -> !each.builtIn())
                .thenComparing(Candidate::name)
                .reversed())
        .limit(rules.policy() == Policy.ONE ? 1 : field.size())
        .toList();
  }

  private static boolean canRun(Rules rules, Candidate candidate) {
    boolean listed = rules.list().names().contains(candidate.name());
    return (rules.list().exclude() ? !listed : listed)
        && candidate.availability() instanceof Availability.Offer
        && (candidate.threadSafe() || !rules.threadMultiple());
  }

  private static Rules randomRules(Random random) {
    List<String> names = NAMES.stream().filter(_ -> random.nextInt(3) == 0).toList();
    return new Rules(
        "toy",
        random.nextBoolean() ? Policy.ONE : Policy.MANY,
        new SelectionList(names.isEmpty() || random.nextBoolean(), names, "toy=" + names),
        random.nextInt(4) == 0);
  }

  private static List<Candidate> randomField(Random random) {
    List<Candidate> field = new ArrayList<>();
    for (int id = random.nextInt(9); id > 0; id--) {
      Availability availability =
          random.nextInt(5) == 0
              ? new Availability.Refusal(Availability.Cause.DECLINED, "no")
              : new Availability.Offer(maybePriority(random));
      field.add(
          new Candidate(
              id,
              NAMES.get(random.nextInt(NAMES.size())),
              new Version(random.nextInt(3), 0, 0),
              random.nextInt(3) == 0,
              random.nextInt(4) - 1,
              random.nextInt(4) > 0,
              maybePriority(random),
              availability));
    }
    if (random.nextBoolean()) {
      field.add(candidate(Candidate.BUILT_IN, "zero", 0));
    }
    return field;
  }

  private static OptionalInt maybePriority(Random random) {
    return random.nextInt(4) == 0 ? OptionalInt.of(random.nextInt(4) - 1) : OptionalInt.empty();
  }

  private static Candidate candidate(long id, String name, int ranking) {
    return new Candidate(
        id, name, new Version(1, 0, 0), false, ranking, true, OptionalInt.empty(), OFFER);
  }

  private static List<List<Candidate>> permutations(List<Candidate> items) {
    if (items.isEmpty()) {
      return List.of(List.of());
    }
    return items.stream()
        .flatMap(
            first ->
                permutations(items.stream().filter(each -> !each.equals(first)).toList()).stream()
                    .map(rest -> Stream.concat(Stream.of(first), rest.stream()).toList()))
        .toList();
  }
}
