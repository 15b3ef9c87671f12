package linetally.agent.delivery.state;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Backoff;

/**
 * The sends that are unseen and that no seen send has followed. They are capped, and they tell
 * whether the route is silent and when it may send its next probe.
 */
public final class UnconfirmedWindow {
  private final Policy policy;
  private final Backoff probePauses;
  private final LongSupplier maxBytes;
  private final NavigableMap<Long, ActiveDelivery> unseen = new TreeMap<>();
  private final Map<ActiveDelivery, Long> places = new HashMap<>();

  /** The deliveries whose last attempt was a probe. */
  private final Set<ActiveDelivery> probes = new HashSet<>();

  private long bytes;
  private long seenThrough;
  private boolean advanced;
  private boolean silent;
  private long silentSince;
  private long pause;
  private long lastProbe;

  UnconfirmedWindow(Policy policy, long seenThrough, LongSupplier maxBytes) {
    this.policy = policy;
    // A probe costs nothing where the receiver drops repeats.
    long longest = policy.deduplicatesForever() ? 0 : Duration.ofMinutes(10).toMillis();
    this.probePauses = new Backoff(policy.syncDelay(), longest);
    this.seenThrough = seenThrough;
    this.maxBytes = maxBytes;
  }

  /** For one that comes back from the ledger. Only a probe can have been sent beyond the cap. */
  void takeUp(ActiveDelivery delivery) {
    boolean beyondCap = silent && !hasRoom();
    place(delivery);
    if (beyondCap && holds(delivery)) {
      probes.add(delivery);
    }
  }

  /** Gives the delivery its place, or frees it, as its history says. */
  void place(ActiveDelivery delivery) {
    History history = delivery.history();
    Attempt attempt =
        delivery.sending()
            ? history.lastAttempt()
            : history.inDoubt() && !history.decidedSinceAttempt() ? history.lastEffective() : null;
    free(delivery);
    if (attempt != null && attempt.start().send() > seenThrough) {
      places.put(delivery, attempt.start().send());
      unseen.put(attempt.start().send(), delivery);
      bytes += delivery.size();
    }
    if (delivery.sending() && silent) {
      probes.add(delivery);
    } else if (delivery.sending()) {
      probes.remove(delivery);
    }
  }

  private void free(ActiveDelivery delivery) {
    Long send = places.remove(delivery);
    if (send != null) {
      unseen.remove(send);
      bytes -= delivery.size();
    }
  }

  void drop(ActiveDelivery delivery) {
    free(delivery);
    probes.remove(delivery);
  }

  public boolean holds(ActiveDelivery delivery) {
    return places.containsKey(delivery);
  }

  /** Seeing a send frees its place, and that of every earlier one. */
  void seenThrough(long send, RouteTime now) {
    advanced |= send > seenThrough;
    seenThrough = send;
    while (!unseen.isEmpty() && unseen.firstKey() <= send) {
      ActiveDelivery passed = unseen.firstEntry().getValue();
      free(passed);
      lookSoon(passed, now);
    }
  }

  private void lookSoon(ActiveDelivery delivery, RouteTime now) {
    if (policy.hasStore() && missed(delivery, now)) {
      delivery.lookups().request(now);
    }
  }

  /** Works out whether the route is silent. */
  public void update(RouteTime now) {
    boolean before = silent;
    if (silent && advanced) {
      // The path moves again, so the rest may be there too.
      unseen.values().forEach(delivery -> lookSoon(delivery, now));
    }
    // A probe that is a resend is unseen anew. That must not end the silence.
    silent =
        (silent && !advanced && !unseen.isEmpty())
            || unseen.values().stream().anyMatch(delivery -> missed(delivery, now));
    advanced = false;
    if (silent && !before) {
      silentSince = now.millis();
      pause = 0;
    }
  }

  private boolean missed(ActiveDelivery delivery, RouteTime now) {
    return !delivery.sending()
        && delivery.history().inDoubt()
        && (policy.hasStore()
            ? delivery.history().missed()
            : LookupRules.overdue(delivery.history(), now.millis(), policy, now));
  }

  public boolean silent() {
    return silent;
  }

  public long silentSince() {
    return silentSince;
  }

  public boolean probeDue(RouteTime now) {
    return pause == 0 || now.millis() >= lastProbe + pause;
  }

  /** An attempt that may have had an effect has ended. A probe on time doubles the pause. */
  public void sent(ActiveDelivery delivery, RouteTime now) {
    if (probes.contains(delivery) && probeDue(now)) {
      lastProbe = now.millis();
      pause = probePauses.next(pause);
    }
  }

  /** Something has changed that may have mended the path, so the pauses start again. */
  public void startPausesAgain() {
    pause = Math.min(pause, policy.syncDelay());
  }

  /** Looks for the unseen sends, and allows a probe, at once. */
  public void tryNow(RouteTime now) {
    pause = 0;
    unseen.values().forEach(delivery -> lookSoon(delivery, now));
  }

  /** Whether one more event may be sent and unseen. They stay in memory, so size counts too. */
  public boolean hasRoom() {
    return unseen.size() < policy.maxUnconfirmed() && bytes < maxBytes.getAsLong();
  }

  /** Whether this is a probe that went unseen, and the route stays silent without it. */
  boolean spare(ActiveDelivery delivery) {
    return silent
        && probes.contains(delivery)
        && !delivery.equals(unseen.firstEntry().getValue())
        && delivery.history().missed();
  }

  /** Oldest send first. */
  public Collection<ActiveDelivery> unseen() {
    return unseen.values();
  }
}
