package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The real rules, through every order of what can happen in a {@link SmallPlant}. A failure prints
 * a shortest story.
 */
class EveryOrderTest {
  private static final int PARTS = Integer.getInteger("parts", 3);
  private static final int FAULTS = Integer.getInteger("faults", 1);
  private static final int SENDS = Integer.getInteger("sends", 2);

  private record Result(long states, Optional<String> broken) {}

  /** With a store, a short memory is never put to the test. So that route has none. */
  private static Policy policy(String route) {
    Policy usual = Story.policy(route);
    long delay = SmallRoute.DELAY;
    return new Policy(
        usual.deduplicates(),
        true,
        route.equals("1h") ? Policy.Confidence.NONE : usual.confidence(),
        delay,
        Policy.FOREVER,
        3,
        500,
        delay,
        10 * delay,
        Policy.Guarding.NONE,
        false);
  }

  private static Result explore(SmallPlant.Bounds bounds) {
    Result result = explore(bounds, 5_000);
    // The search for a shortest story needs much more memory, and may not end.
    result.broken().ifPresent(System.out::println);
    return result.broken().isEmpty() ? result : explore(bounds, Integer.MAX_VALUE);
  }

  /** Goes breadth first until a level is that wide, and then depth first, which needs no memory. */
  private static Result explore(SmallPlant.Bounds bounds, int widest) {
    SeenStates seen =
        new SeenStates(
            bounds.parts() * bounds.faults() > 6
                ? 29
                : bounds.parts() * bounds.faults() > 3 ? 24 : 22);
    List<SmallPlant> level = List.of(new SmallPlant(bounds));
    while (!level.isEmpty()
        && level.size() < widest
        && level.stream().allMatch(state -> state.broken == null)) {
      level = level.parallelStream().flatMap(state -> news(state, seen).stream()).toList();
    }
    Optional<SmallPlant> broken = level.stream().filter(state -> state.broken != null).findFirst();
    if (broken.isEmpty()) {
      broken =
          level.parallelStream()
              .map(state -> brokenFrom(state, seen))
              .filter(Objects::nonNull)
              .findAny();
    }
    return new Result(seen.count(), broken.map(state -> state.broken + ": " + state.story));
  }

  private static SmallPlant brokenFrom(SmallPlant start, SeenStates seen) {
    Deque<SmallPlant> open = new ArrayDeque<>(List.of(start));
    while (!open.isEmpty() && open.peek().broken == null) {
      news(open.pop(), seen).forEach(open::push);
    }
    return open.peek();
  }

  /** Those with the most faults come first, so that the others are taken up before them. */
  private static List<SmallPlant> news(SmallPlant state, SeenStates seen) {
    List<SmallPlant> next = state.steps();
    next.removeIf(one -> one.broken == null && !seen.isNews(one.key(), one.faults));
    next.sort(Comparator.comparingInt(one -> -one.faults));
    return next;
  }

  @ParameterizedTest
  @ValueSource(strings = {"presence", "ordered", "bounded", "forever", "1h", "no-store"})
  void noOrderBreaksAnInvariant(String route) {
    assumeTrue(route.matches(System.getProperty("policy", ".*")));
    for (boolean seenToAppear : List.of(true, false)) {
      Result result =
          explore(
              new SmallPlant.Bounds(
                  policy(route), PARTS, FAULTS, SENDS, seenToAppear, SmallPlant.Hole.NONE));
      System.out.printf(
          "%tT %s, %s: %,d states%n",
          System.currentTimeMillis(),
          route,
          seenToAppear ? "a source" : "old posts",
          result.states());
      assertThat(result.broken()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ANY_ENTRY_OF_A_RETRY_FREES_THE_TOKEN, 1, is retried",
    "A_TYPED_ENTRY_PROVES, 3, is entered by hand",
    "A_LATE_REPEAT_COUNTS_AS_NEW, 2, comes again"
  })
  void aHoleThatIsPutBackIsFound(SmallPlant.Hole hole, int faults, String step) {
    Result result = explore(new SmallPlant.Bounds(policy("presence"), 2, faults, 2, true, hole));

    System.out.println(result.broken().orElse(""));
    assertThat(result.broken()).get().asString().contains(step);
  }
}
