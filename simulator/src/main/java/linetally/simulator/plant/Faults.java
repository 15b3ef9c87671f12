package linetally.simulator.plant;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults that are on. Which writes a rate hits follows from the seed and the write alone. */
public final class Faults {
  private static final int REMEMBERED = 200_000;

  /**
   * Which writes a fault hits.
   *
   * @param count how many more, or -1 for no end
   * @param rate the share of writes, from 0 to 1
   * @param match only writes whose topic, payload or arguments hold this text
   * @param delay for {@link Fault#ACT_LATE}, in milliseconds
   */
  public record Rule(long count, double rate, String match, long delay) {
    public static final Rule ALWAYS = new Rule(-1, 1, "", 15_000);

    public Rule times(long times) {
      return new Rule(times, rate, match, delay);
    }

    public Rule share(double share) {
      return new Rule(count, share, match, delay);
    }

    public Rule matching(String text) {
      return new Rule(count, rate, text, delay);
    }

    public Rule lateBy(long millis) {
      return new Rule(count, rate, match, millis);
    }
  }

  private final long seed;
  private final Map<Fault, Rule> rules = new ConcurrentHashMap<>();
  private final Map<Fault, Long> hits = new ConcurrentHashMap<>();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

  /** How often each fault has hit each part, so that a repeated write is not doomed to the same. */
  private final Map<String, Integer> struck = new LinkedHashMap<>();

  Faults(long seed) {
    this.seed = seed;
  }

  public void on(Fault fault) {
    on(fault, Rule.ALWAYS);
  }

  public void on(Fault fault, Rule rule) {
    rules.put(fault, rule);
    listeners.forEach(Runnable::run);
  }

  public void off(Fault... faults) {
    Arrays.stream(faults).forEach(rules::remove);
    listeners.forEach(Runnable::run);
  }

  public boolean isOn(Fault fault) {
    return rules.containsKey(fault);
  }

  boolean anyOn() {
    return !rules.isEmpty();
  }

  public Optional<Rule> rule(Fault fault) {
    return Optional.ofNullable(rules.get(fault));
  }

  /** How many writes the fault has hit. */
  public long hits(Fault fault) {
    return hits.getOrDefault(fault, 0L);
  }

  void onChange(Runnable listener) {
    listeners.add(listener);
  }

  boolean hit(Fault fault, Write write) {
    return strike(fault, write).isPresent();
  }

  /** The fault's rule, if it hits this write. */
  synchronized Optional<Rule> strike(Fault fault, Write write) {
    Rule rule = rules.get(fault);
    if (rule == null || !write.text().contains(rule.match())) {
      return Optional.empty();
    }
    if (rule.rate() < 1) {
      String key = fault + " " + write.part();
      if (new SplittableRandom(
                  seed * 31
                      + UUID.nameUUIDFromBytes(
                              (key + " " + struck.getOrDefault(key, 0)).getBytes(UTF_8))
                          .getLeastSignificantBits())
              .nextDouble()
          >= rule.rate()) {
        return Optional.empty();
      }
      struck.merge(key, 1, Integer::sum);
      if (struck.size() > REMEMBERED) {
        struck.remove(struck.keySet().iterator().next());
      }
    }
    if (rule.count() > 0) {
      rules.compute(
          fault, (same, present) -> rule.count() == 1 ? null : rule.times(rule.count() - 1));
    }
    hits.merge(fault, 1L, Long::sum);
    return Optional.of(rule);
  }
}
