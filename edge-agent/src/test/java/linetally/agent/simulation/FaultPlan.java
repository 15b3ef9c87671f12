package linetally.agent.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Policy.Confidence;

/**
 * What one seed picks: a route, a plant, and some of the faults, so that no one of them hides the
 * others. It leaves out only what the guarantee does not promise.
 *
 * @param byKey whether the store has no action id, and is asked by the serial
 * @param noticesOldCopy whether a ledger may go back without being told
 */
record FaultPlan(
    Policy policy,
    boolean declaredTruly,
    boolean byKey,
    Station station,
    boolean noticesOldCopy,
    Set<WriteFault> writeFaults,
    Set<Fault> faults) {
  static final long SYNC_DELAY = 1_000;

  /** Faults that last a while, or strike the agent's PC. */
  enum Fault {
    LINK_DOWN,
    CONSUMER_STALLS,
    STORE_DOWN,
    WRONG_DATABASE,
    PURGE,
    CLOCK_STEPS,
    KILL,
    LEDGER_ROLLS_BACK,
    TARGET_CHANGES,
    /** The consumer drops all events of one station, also after the other faults have ended. */
    STATION_DROPPED,
    PAUSE,
    /** A person enters the parts of cases by hand, and does not say so. */
    ENTERED_BY_HAND,
    A_PERSON_DECIDES
  }

  static FaultPlan of(SplittableRandom random) {
    Policy policy = policy(random);
    boolean forgets = policy.retention() != Policy.FOREVER;
    boolean declaredTruly =
        !policy.resends()
            || !policy.hasStore()
            || forgets
            || policy.isGuarded()
            || random.nextInt(5) > 0;
    boolean byKey = policy.hasStore() && !policy.resends() && !forgets && random.nextBoolean();
    Set<WriteFault> writeFaults = some(WriteFault.class, random);
    Set<Fault> faults = some(Fault.class, random);
    if (!declaredTruly
        || writeFaults.contains(WriteFault.DELIVERED_TWICE)
        || faults.contains(Fault.ENTERED_BY_HAND)
        || faults.contains(Fault.A_PERSON_DECIDES)) {
      // A store that is purged cannot show a duplicate.
      faults.remove(Fault.PURGE);
    }
    if (byKey) {
      // An entry that the store hides before the send, and shows after it, passes for the event's
      // own.
      faults.removeAll(Set.of(Fault.PURGE, Fault.WRONG_DATABASE, Fault.ENTERED_BY_HAND));
    }
    if (!policy.hasStore()) {
      faults.remove(Fault.STATION_DROPPED);
    }
    if (policy.isGuarded()) {
      // It is in the database, and a guard that is changed stops the route.
      faults.removeAll(Set.of(Fault.PURGE, Fault.WRONG_DATABASE, Fault.ENTERED_BY_HAND));
    }
    boolean showsWhatWasSent =
        policy.hasStore()
            && !forgets
            && !faults.contains(Fault.PURGE)
            && !faults.contains(Fault.WRONG_DATABASE);
    Station station = List.of(Station.values()).get(random.nextInt(Station.values().length));
    boolean noticesOldCopy = policy.deduplicatesForever() || showsWhatWasSent;
    boolean knowsAge =
        station == Station.FOLDER
            || (station == Station.DATED_POSTS && !faults.contains(Fault.CLOCK_STEPS));
    boolean honestStore = !faults.contains(Fault.PURGE) && !faults.contains(Fault.WRONG_DATABASE);
    if (!declaredTruly || !(noticesOldCopy || (knowsAge && honestStore))) {
      faults.remove(Fault.LEDGER_ROLLS_BACK);
    }
    return new FaultPlan(
        byKey ? Policies.byKey(policy) : policy,
        declaredTruly,
        byKey,
        station,
        noticesOldCopy,
        writeFaults,
        faults);
  }

  private static <E extends Enum<E>> Set<E> some(Class<E> kind, SplittableRandom random) {
    Set<E> some = EnumSet.allOf(kind);
    some.removeIf(fault -> random.nextInt(5) >= 2);
    return some;
  }

  private static Policy policy(SplittableRandom random) {
    int kind = random.nextInt(11);
    if (kind > 8) {
      // A guard table, or a copy that wants no confirmation.
      return new Policy(
          kind == 9 ? Policy.FOREVER : 0,
          false,
          kind == 9 ? Confidence.PRESENCE : Confidence.NOT_WANTED,
          SYNC_DELAY,
          Policy.FOREVER,
          10,
          500,
          3 * SYNC_DELAY,
          10 * SYNC_DELAY,
          kind == 9 ? Policy.Guarding.ALONE : Policy.Guarding.NONE,
          false);
    }
    long deduplicates = kind == 0 || kind == 1 ? Policy.FOREVER : kind == 2 ? 30 * SYNC_DELAY : 0;
    Confidence confidence =
        switch (kind) {
          case 3, 4 -> Confidence.ORDERED;
          case 5, 6 -> Confidence.BOUNDED;
          case 7 -> Confidence.PRESENCE;
          default -> random.nextInt(kind == 8 ? 2 : 6) == 0 ? Confidence.NONE : Confidence.PRESENCE;
        };
    boolean mqtt = kind != 2 && confidence != Confidence.NONE && random.nextBoolean();
    return new Policy(
        deduplicates,
        mqtt,
        confidence,
        SYNC_DELAY,
        confidence != Confidence.NONE && random.nextInt(4) == 0
            ? random.nextLong(2, 30) * SYNC_DELAY
            : Policy.FOREVER,
        deduplicates == Policy.FOREVER ? 10 : 2 + random.nextInt(2),
        random.nextBoolean() ? 500 : 1 + random.nextInt(10),
        3 * SYNC_DELAY,
        10 * SYNC_DELAY,
        Policy.Guarding.NONE,
        false);
  }

  /** Whether every entry stays in the store for the agent to see. */
  boolean keepsEntries() {
    return policy.hasStore()
        && policy.retention() == Policy.FOREVER
        && !faults.contains(Fault.PURGE);
  }
}
