package linetally.agent.delivery;

import java.time.Duration;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.Witness;
import org.jspecify.annotations.Nullable;

/**
 * The sends that are unseen and that no seen send has followed. They are capped, and they tell
 * whether the route is silent and when it may send its next probe.
 */
final class UnconfirmedWindow {
  private static final long LONGEST_PAUSE = Duration.ofMinutes(10).toMillis();

  private final Policy policy;
  private final NavigableMap<Long, ActiveDelivery> unseen = new TreeMap<>();
  private final long maxBytes;
  private long bytes;
  private long lastSeenSend;
  private @Nullable Witness witness;
  private boolean advanced;
  private boolean silent;
  private long silentSince;
  private long pause;
  private long lastProbe;

  UnconfirmedWindow(Policy policy, long lastSeenSend, long maxBytes) {
    this.maxBytes = maxBytes;
    this.policy = policy;
    this.lastSeenSend = lastSeenSend;
  }

  /** Gives the event its place, or frees it, as its history says. */
  void place(ActiveDelivery delivery) {
    History history = delivery.history;
    Attempt attempt =
        delivery.sending()
            ? history.lastAttempt()
            : history.inDoubt() && !history.decidedSinceAttempt() ? history.lastEffective() : null;
    forget(delivery);
    if (attempt != null && attempt.start().send() > lastSeenSend) {
      delivery.unseenSend = attempt.start().send();
      unseen.put(delivery.unseenSend, delivery);
      bytes += delivery.event.json().length;
    }
  }

  void forget(ActiveDelivery delivery) {
    if (unseen.remove(delivery.unseenSend) != null) {
      bytes -= delivery.event.json().length;
    }
    delivery.unseenSend = 0;
  }

  /**
   * An entry for the event has been seen for the first time. That frees every earlier send's place.
   */
  void seen(ActiveDelivery delivery, RouteTime now) {
    Witness offered = delivery.witness;
    if (offered != null
        && delivery.history.shown() != null
        && (witness == null || offered.sent() > witness.sent())) {
      witness = offered;
    }
    Attempt attempt = delivery.history.lastEffective();
    if (attempt == null || attempt.start().send() <= lastSeenSend) {
      return;
    }
    lastSeenSend = attempt.start().send();
    advanced = true;
    while (!unseen.isEmpty() && unseen.firstKey() <= lastSeenSend) {
      ActiveDelivery passed = unseen.firstEntry().getValue();
      forget(passed);
      lookSoon(passed, now);
    }
  }

  private void lookSoon(ActiveDelivery delivery, RouteTime now) {
    if (policy.hasStore() && missed(delivery, now)) {
      delivery.lookAt = Math.min(delivery.lookAt, now.millis());
    }
  }

  /** Works out whether the route is silent. */
  void update(RouteTime now) {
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
        && delivery.history.inDoubt()
        && (policy.hasStore()
            ? delivery.history.missed()
            : LookupRules.overdue(delivery.history, now.millis(), policy, now));
  }

  boolean silent() {
    return silent;
  }

  long silentSince() {
    return silentSince;
  }

  boolean probeDue(RouteTime now) {
    return pause == 0 || now.millis() >= lastProbe + pause;
  }

  void probed(RouteTime now) {
    lastProbe = now.millis();
    pause = Math.max(policy.syncDelay(), Math.min(LONGEST_PAUSE, pause * 2));
  }

  /** Something has changed that may have mended the path, so the pauses start again. */
  void startPausesAgain() {
    pause = Math.min(pause, policy.syncDelay());
  }

  /**
   * Whether one more event may be sent and unseen. They stay in memory, so their size counts too.
   */
  boolean hasRoom() {
    return unseen.size() < policy.maxUnconfirmed() && bytes < maxBytes;
  }

  /** Whether this is a probe that went unseen, and the route stays silent without it. */
  boolean spare(ActiveDelivery delivery) {
    return silent
        && delivery.probe
        && delivery.unseenSend != unseen.firstKey()
        && delivery.history.missed();
  }

  /** Oldest send first. */
  Collection<ActiveDelivery> unseen() {
    return unseen.values();
  }

  long lastSeenSend() {
    return lastSeenSend;
  }

  /** Of the events first sent in this run that the store has shown, the one sent last. */
  @Nullable Witness witness() {
    return witness;
  }
}
