package linetally.agent.mqtt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;
import linetally.agent.ledger.Gap;
import linetally.agent.record.Item;
import linetally.agent.record.RecordShape;
import linetally.agent.settings.Section;
import org.jspecify.annotations.Nullable;

/**
 * Takes a subscription's messages, and acknowledges each once it is on disk. It knows that it
 * missed nothing while the session lasts, the messages come at QoS 1, and the broker's queue cannot
 * have filled; or while the devices' running numbers have no hole.
 */
public final class MessagePoller {
  static final int WINDOW = 64;

  /** How often a source with no messages makes sure of that. */
  private static final long IDLE = 5_000;

  private static final long RETRY = 15_000;
  private static final int MAX_TOPICS = 20;

  private static final long WEEK = Duration.ofDays(7).toMillis();

  /**
   * Where the source left off.
   *
   * @param subscribed the filter that the broker's session has. It is empty in a new session, and
   *     null before the first.
   * @param connecting whether a connection may have made a new session, of which the ledger has not
   *     heard
   * @param queued how many messages have come since the broker's queue was last empty
   * @param qos0Topics those whose last message came at QoS 0
   * @param lastQos0 when the last such message came
   */
  public record Cursor(
      @JsonProperty("subscribed") @Nullable String subscribed,
      @JsonProperty("connecting") boolean connecting,
      @JsonProperty("queued") long queued,
      @JsonProperty("qos0Topics") List<String> qos0Topics,
      @JsonProperty("lastQos0") long lastQos0) {
    public Cursor {
      qos0Topics = requireNonNullElse(qos0Topics, List.of());
    }

    Cursor session(@Nullable String filter, boolean unsettled) {
      return new Cursor(filter, unsettled, queued, qos0Topics, lastQos0);
    }
  }

  /** Gives the live connection, or says why there is none. */
  public interface Connection {
    Subscription live() throws IOException;
  }

  private final String filter;
  private final int brokerQueue;
  private final RecordShape shape;
  private final MessageRecords records;

  /** It outlasts its connection, because the next one finds the new, empty session present. */
  private final AtomicBoolean newSession = new AtomicBoolean();

  private volatile boolean mayConnect;

  private boolean started;
  private boolean killedWhileConnecting;
  private @Nullable Subscription connected;
  private @Nullable QueueProbe probe;
  private @Nullable CompletableFuture<Optional<String>> subscribing;
  private boolean subscribed;
  private long queued;
  private long joinedAt;

  /**
   * When the broker last sent a message, or was asked for the subscription, by the monotonic clock.
   */
  private long heardAt;

  public MessagePoller(Section section, ZoneId plantZone) {
    filter = section.get("topic").as(Subscriber::checkedFilter);
    brokerQueue =
        section.find("broker-queue").map(size -> size.number(1, 999_999_999)).orElse(1_000);
    shape = new RecordShape(section, plantZone);
    records =
        new MessageRecords(
            shape,
            section
                .find("format")
                .map(format -> format.oneOf("json", "text"))
                .orElse("json")
                .equals("text"));
  }

  String filter() {
    return filter;
  }

  public RecordShape shape() {
    return shape;
  }

  /**
   * Whether the ledger knows that a connection is being made. Else a stop could hide that it made a
   * new session.
   */
  public boolean mayConnect() {
    return mayConnect;
  }

  /** Told on any thread, before the connection is given out. */
  public void sessionIsNew() {
    newSession.set(true);
  }

  private static Cursor cursor(Inlet inlet) {
    return inlet.cursor(Cursor.class).orElse(new Cursor(null, false, 0, List.of(), 0));
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long poll(Inlet inlet, Connection connection) throws IOException {
    if (!started) {
      killedWhileConnecting = cursor(inlet).connecting();
      queued = cursor(inlet).queued();
      expectConnection(inlet);
      started = true;
    }
    Subscription subscription;
    try {
      subscription = connection.live();
    } catch (IOException e) {
      expectConnection(inlet);
      throw e;
    }
    if (probe == null || !subscription.equals(connected)) {
      join(inlet);
      connected = subscription;
      probe = new QueueProbe(subscription, inlet.clocks());
      subscribed = false;
      subscribing =
          subscription.subscribe(
              filter, Optional.ofNullable(Strings.emptyToNull(cursor(inlet).subscribed())));
      heardAt = inlet.clocks().monotonic();
    }
    AtomicLong emptyAt = new AtomicLong();
    List<Publication> messages = probe.take(emptyAt::set);
    for (List<Publication> some :
        Lists.partition(
            messages, messages.stream().anyMatch(MessageRecords::mayBeLarge) ? 1 : WINDOW)) {
      commit(some, inlet);
      subscription.acknowledge(some);
      heardAt = inlet.clocks().monotonic();
    }
    if (emptyAt.get() != 0) {
      queueWasEmpty(inlet, emptyAt.get());
    }
    if (subscribed || isSubscribed(subscription, inlet)) {
      probe.askAfter(inlet.isAwaited() || queued > brokerQueue / 4 ? 0 : queued > 0 ? 1_000 : IDLE);
    }
    return subscribed && !probe.isWaiting() ? 200 : 50;
  }

  /** Stands in for a poll while the disk is down to its reserve. */
  void whileFull(Inlet inlet) {
    if (newSession.get()) {
      join(inlet);
    }
  }

  private void expectConnection(Inlet inlet) {
    Cursor cursor = cursor(inlet);
    if (!cursor.connecting()) {
      inlet.commit(new Batch().cursor(cursor.session(cursor.subscribed(), true)));
    }
    mayConnect = true;
  }

  /** Notes what a new connection says about the time without one. */
  private void join(Inlet inlet) {
    Cursor cursor = cursor(inlet);
    mayConnect = false;
    boolean fresh = newSession.getAndSet(false);
    joinedAt = inlet.clocks().wall();
    Batch batch = new Batch().cursor(cursor.session(fresh ? "" : cursor.subscribed(), false));
    if (cursor.subscribed() == null && !fresh) {
      batch.cursor(cursor.session(filter, false));
      batch.gap(
          inlet.gap(
              "The broker had a session for this source, so an earlier ledger has taken messages."
                  + " Those are not counted here."));
    } else if (!Strings.isNullOrEmpty(cursor.subscribed()) && (fresh || killedWhileConnecting)) {
      batch.cursor(cursor.session("", false));
      batch.gapUnlessNumbersGoOn(
          inlet
              .gap(
                  fresh
                      ? "The broker has lost the session, and with it any messages that it held for"
                          + " the agent."
                      : "The agent stopped while it was connecting, so it cannot tell whether the"
                          + " broker had kept the session.")
              .causedBy("session"));
    }
    if (!cursor.qos0Topics().isEmpty() && cursor.lastQos0() > inlet.readUntil() - WEEK) {
      batch.gapUnlessNumbersGoOn(inlet.gap(atQos0(cursor.qos0Topics().get(0))).causedBy("qos0"));
    }
    inlet.commit(batch);
    killedWhileConnecting = false;
  }

  private static String atQos0(String topic) {
    return "Messages on %s come at QoS 0, which a broker does not keep and may drop without a sign. Have the device publish at QoS 1, or set the source's sequence."
        .formatted(topic);
  }

  private boolean isSubscribed(Subscription subscription, Inlet inlet) throws IOException {
    CompletableFuture<Optional<String>> answer = requireNonNull(subscribing);
    if (!answer.isDone() && inlet.clocks().monotonic() - heardAt < Subscriber.TIMEOUT) {
      return false;
    }
    Optional<String> fault =
        answer.getNow(
            Optional.of(
                "the broker does not answer the subscription to "
                    + filter
                    + ". Check its log and its access rules."));
    if (fault.isPresent()) {
      // It is tried again on a new connection, after a pause in which the fault shows.
      if (inlet.clocks().monotonic() - heardAt > RETRY) {
        subscription.end();
      }
      throw new IOException(fault.get());
    }
    Cursor cursor = cursor(inlet);
    if (!filter.equals(cursor.subscribed())) {
      Batch batch = new Batch().cursor(cursor.session(filter, false));
      if ("".equals(cursor.subscribed()) && inlet.readUntil() != 0) {
        batch.gapUnlessNumbersGoOn(
            inlet
                .gap("The broker had no subscription for the agent, and kept no messages for it.")
                .causedBy("session"));
      }
      inlet.commit(batch);
    }
    subscribed = true;
    return true;
  }

  private void commit(List<Publication> messages, Inlet inlet) {
    Cursor cursor = cursor(inlet);
    long now = inlet.clocks().wall();
    Batch batch = new Batch();
    Set<String> qos0Topics = new LinkedHashSet<>(cursor.qos0Topics());
    Set<String> unreadable = new HashSet<>();
    String lastAtQos0 = null;
    long before = queued;
    for (Publication message : messages) {
      queued += message.retained() ? 0 : 1;
      // An empty message only removes a retained one.
      if (!message.payload().hasRemaining()) {
        continue;
      }
      String topic = Ascii.truncate(message.topic(), 100, "...");
      if (message.retained()) {
        batch.mayBeOld();
      } else if (message.id() != 0) {
        qos0Topics.remove(topic);
      } else {
        qos0Topics.add(topic);
        lastAtQos0 = topic;
      }
      long origin = ThreadLocalRandom.current().nextLong();
      for (Item item : records.read(message, now)) {
        batch.add(item, origin);
        // Nothing tells one NOREAD from the next, and a case for each would have no end.
        if (item.isUnreadable()
            && !message.retained()
            && (!unreadable.add(item.id()) || inlet.known(item) != Inlet.Known.NOTHING)) {
          batch.gap(
              inlet
                  .gap(
                      "More messages have come that equal one that is held as unreadable. Each may"
                          + " stand for a part. "
                          + item.detail())
                  .causedBy("unreadable"));
        }
      }
    }
    if (lastAtQos0 != null) {
      long since = Math.max(cursor.lastQos0(), inlet.state().continuity().since());
      batch.gapUnlessNumbered(
          Gap.of(since == 0 ? joinedAt : since, now, atQos0(lastAtQos0)).causedBy("qos0"));
    }
    if (before / brokerQueue != queued / brokerQueue) {
      batch.gapUnlessNumbersGoOn(queueMayHaveFilled(inlet));
    }
    inlet.commit(
        batch.cursor(
            new Cursor(
                cursor.subscribed(),
                cursor.connecting(),
                queued,
                qos0Topics.stream().skip(Math.max(0, qos0Topics.size() - MAX_TOPICS)).toList(),
                lastAtQos0 == null ? cursor.lastQos0() : now)));
  }

  private Gap queueMayHaveFilled(Inlet inlet) {
    return inlet
        .gap(
            "%d messages or more were waiting or came without a pause, so the broker's queue may have filled and dropped others. If the broker keeps more, say so in the source's broker-queue."
                .formatted(brokerQueue))
        .causedBy("queue");
  }

  private void queueWasEmpty(Inlet inlet, long time) {
    Cursor cursor = cursor(inlet);
    // A small count can wait for the next message's commit.
    if (queued > 0 && queued >= brokerQueue / 10) {
      Batch batch =
          new Batch()
              .cursor(
                  new Cursor(
                      cursor.subscribed(),
                      cursor.connecting(),
                      0,
                      cursor.qos0Topics(),
                      cursor.lastQos0()));
      inlet.commit(
          queued >= brokerQueue ? batch.gapUnlessNumbersGoOn(queueMayHaveFilled(inlet)) : batch);
    }
    queued = 0;
    inlet.caughtUp(time);
  }
}
