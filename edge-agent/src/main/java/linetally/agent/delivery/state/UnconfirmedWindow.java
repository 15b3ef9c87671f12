package linetally.agent.delivery.state;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;

/**
 * The sends that are unseen and that no seen send has followed. They are capped, and they tell
 * whether the route is silent.
 */
public final class UnconfirmedWindow {
  private final Policy policy;
  private final LongSupplier maxBytes;
  private final NavigableMap<Long, ActiveDelivery> unseen = new TreeMap<>();
  private final Map<ActiveDelivery, Long> places = new HashMap<>();
  private long bytes;
  private long seenThrough;
  private boolean advanced;
  private boolean silent;
  private long silentSince;

  /** Whether unseen sends of this silence wait in the ledger, for lack of memory. */
  private boolean hasLetGo;

  UnconfirmedWindow(Policy policy, long seenThrough, LongSupplier maxBytes) {
    this.policy = policy;
    this.seenThrough = seenThrough;
    this.maxBytes = maxBytes;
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
  }

  void letGo(ActiveDelivery delivery) {
    hasLetGo |= holds(delivery);
    free(delivery);
  }

  private void free(ActiveDelivery delivery) {
    Long send = places.remove(delivery);
    if (send != null) {
      unseen.remove(send);
      bytes -= delivery.size();
    }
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

  /** Has those looked up again that a lookup has missed. */
  public void lookSoon(RouteTime now) {
    unseen.values().forEach(delivery -> lookSoon(delivery, now));
  }

  /** Works out whether the route is silent. */
  public void update(RouteTime now) {
    silentSince = silent ? silentSince : now.millis();
    if (silent && advanced) {
      // The path moves again, so the rest may be there too.
      lookSoon(now);
    }
    // A test send that is a resend is unseen anew. That must not end the silence.
    boolean lasts = silent && !advanced;
    hasLetGo &= lasts;
    silent =
        hasLetGo
            || unseen.values().stream()
                .anyMatch(one -> missed(one, now) || (lasts && wasAskedFor(one)));
    advanced = false;
  }

  private boolean wasAskedFor(ActiveDelivery delivery) {
    return !policy.hasStore() || !delivery.history().lookups().isEmpty();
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

  /** Whether one more event may be sent and unseen. They stay in memory, so size counts too. */
  public boolean hasRoom() {
    return unseen.size() < policy.maxUnconfirmed() && bytes < maxBytes.getAsLong();
  }

  /** Whether the delivery was missed, and the window is full and silent without it too. */
  boolean spare(ActiveDelivery delivery) {
    return silent
        && delivery.history().missed()
        && !delivery.equals(unseen.firstEntry().getValue())
        && (unseen.size() > policy.maxUnconfirmed()
            || bytes - delivery.size() >= maxBytes.getAsLong());
  }

  /** Oldest send first. */
  public Collection<ActiveDelivery> unseen() {
    return unseen.values();
  }
}
