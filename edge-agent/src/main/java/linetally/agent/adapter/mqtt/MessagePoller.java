package linetally.agent.adapter.mqtt;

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
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Memory;
import linetally.agent.support.settings.Section;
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

  /** What the transform may add to one commit. */
  private static final long MAX_HEAP = 1024 * 1024;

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

  /**
   * What it subscribes to, and how it reads the messages.
   *
   * @param brokerQueue how many messages the broker keeps for an absent client
   */
  public record Settings(String filter, int brokerQueue, RecordMapping mapping) {
    public static Settings read(Section section, ZoneId plantZone) {
      return new Settings(
          section.get("topic").as(Subscriber::checkedFilter),
          section.number("broker-queue", 1, 999_999_999, 1_000),
          new RecordMapping(section, plantZone));
    }
  }

  /** Gives the live connection, or says why there is none. */
  public interface Connection {
    Subscription live() throws IOException;
  }

  private final String filter;
  private final int brokerQueue;
  private final RecordMapping mapping;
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

  /** When the broker last sent a message, or was asked to subscribe, by the monotonic clock. */
  private long heardAt;

  public MessagePoller(Settings settings) {
    filter = settings.filter();
    brokerQueue = settings.brokerQueue();
    mapping = settings.mapping();
    records = new MessageRecords(mapping);
  }

  String filter() {
    return filter;
  }

  public RecordMapping mapping() {
    return mapping;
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

  private static Cursor cursor(SourceContext context) {
    return context.cursor(Cursor.class).orElse(new Cursor(null, false, 0, List.of(), 0));
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long poll(SourceContext context, Connection connection) throws IOException {
    if (!started) {
      killedWhileConnecting = cursor(context).connecting();
      queued = cursor(context).queued();
      expectConnection(context);
      started = true;
    }
    Subscription subscription;
    try {
      subscription = connection.live();
    } catch (IOException e) {
      expectConnection(context);
      throw e;
    }
    if (probe == null || !subscription.equals(connected)) {
      join(context);
      connected = subscription;
      probe = new QueueProbe(subscription, context.clocks());
      subscribed = false;
      subscribing =
          subscription.subscribe(
              filter, Optional.ofNullable(Strings.emptyToNull(cursor(context).subscribed())));
      heardAt = context.clocks().monotonic();
    }
    AtomicLong emptyAt = new AtomicLong();
    List<ReceivedMessage> messages = probe.take(emptyAt::set);
    for (List<ReceivedMessage> some :
        Lists.partition(
            messages, messages.stream().anyMatch(MessageRecords::mayBeLarge) ? 1 : WINDOW)) {
      long size = some.stream().mapToLong(message -> message.payload().remaining()).sum();
      Memory.PROCESS.run(Json.treeSize(size), () -> commit(some, context));
      subscription.acknowledge(some);
      heardAt = context.clocks().monotonic();
    }
    if (emptyAt.get() != 0) {
      queueWasEmpty(context, emptyAt.get());
    }
    if (subscribed || isSubscribed(subscription, context)) {
      probe.askAfter(
          context.isAwaited() || queued > brokerQueue / 4 ? 0 : queued > 0 ? 1_000 : IDLE);
    }
    return subscribed && !probe.isWaiting() ? 200 : 50;
  }

  /** Stands in for a poll while the disk is down to its reserve. */
  void whileFull(SourceContext context) {
    if (newSession.get()) {
      join(context);
    }
  }

  private void expectConnection(SourceContext context) {
    Cursor cursor = cursor(context);
    if (!cursor.connecting()) {
      context.commit(new SourceBatch().cursor(cursor.session(cursor.subscribed(), true)));
    }
    mayConnect = true;
  }

  /** Notes what a new connection says about the time without one. */
  private void join(SourceContext context) {
    Cursor cursor = cursor(context);
    mayConnect = false;
    boolean fresh = newSession.getAndSet(false);
    joinedAt = context.clocks().wall();
    SourceBatch batch =
        new SourceBatch().cursor(cursor.session(fresh ? "" : cursor.subscribed(), false));
    if (cursor.subscribed() == null && !fresh) {
      batch.cursor(cursor.session(filter, false));
      batch.gap(
          context.gap(
              "The broker had a session for this source, so an earlier ledger has taken messages."
                  + " Those are not counted here."));
    } else if (!Strings.isNullOrEmpty(cursor.subscribed()) && (fresh || killedWhileConnecting)) {
      batch.cursor(cursor.session("", false));
      String lost =
          "The broker has lost the session, and with it any messages that it held for the agent.";
      String unsure =
          "The agent stopped while it was connecting, so it cannot tell whether the broker had kept"
              + " the session.";
      batch.gapUnlessNumbersGoOn(context.gap(fresh ? lost : unsure).causedBy("session"));
    }
    if (!cursor.qos0Topics().isEmpty() && cursor.lastQos0() > context.readUntil() - WEEK) {
      batch.gapUnlessNumbersGoOn(context.gap(atQos0(cursor.qos0Topics().get(0))).causedBy("qos0"));
    }
    context.commit(batch);
    killedWhileConnecting = false;
  }

  private static String atQos0(String topic) {
    return "Messages on %s come at QoS 0, which a broker does not keep and may drop without a sign. Have the device publish at QoS 1, or set the source's sequence."
        .formatted(topic);
  }

  private boolean isSubscribed(Subscription subscription, SourceContext context)
      throws IOException {
    CompletableFuture<Optional<String>> answer = requireNonNull(subscribing);
    if (!answer.isDone() && context.clocks().monotonic() - heardAt < Subscriber.TIMEOUT) {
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
      if (context.clocks().monotonic() - heardAt > RETRY) {
        subscription.end();
      }
      throw new IOException(fault.get());
    }
    Cursor cursor = cursor(context);
    if (!filter.equals(cursor.subscribed())) {
      SourceBatch batch = new SourceBatch().cursor(cursor.session(filter, false));
      if ("".equals(cursor.subscribed()) && context.readUntil() != 0) {
        batch.gapUnlessNumbersGoOn(
            context
                .gap("The broker had no subscription for the agent, and kept no messages for it.")
                .causedBy("session"));
      } else if (!Strings.isNullOrEmpty(cursor.subscribed())) {
        String what =
            "The source's topic has changed from %s to %s. The agent has not seen what was"
                + " published only under the new one before.";
        batch.gapUnlessNumbersGoOn(
            Gap.of(
                context.lastRecordedAt(),
                context.clocks().wall(),
                what.formatted(
                    Ascii.truncate(cursor.subscribed(), 100, "..."),
                    Ascii.truncate(filter, 100, "..."))));
      }
      context.commit(batch);
    }
    subscribed = true;
    return true;
  }

  private void commit(List<ReceivedMessage> messages, SourceContext context) {
    Cursor cursor = cursor(context);
    long now = context.clocks().wall();
    SourceBatch batch = new SourceBatch().arrived(Event.Arrival.POSTED);
    Set<String> qos0Topics = new LinkedHashSet<>(cursor.qos0Topics());
    Set<String> unreadable = new HashSet<>();
    String lastAtQos0 = null;
    long before = queued;
    long heap = 0;
    for (ReceivedMessage message : messages) {
      queued += message.retained() ? 0 : 1;
      // An empty message only removes a retained one.
      if (!message.payload().hasRemaining()) {
        continue;
      }
      String topic = Ascii.truncate(message.topic(), 100, "...");
      MessageRecords.Read read = records.read(message, now);
      heap += read.heap();
      if (message.retained()) {
        batch.mayBeOld().arrived(context.atStart());
      } else if (message.id() != 0) {
        qos0Topics.remove(topic);
      } else if (qos0Topics.contains(topic)
          || !read.records().stream().allMatch(SourceRecord::isSkipped)) {
        // A status message that is skipped says nothing of how the parts come.
        qos0Topics.add(topic);
        lastAtQos0 = topic;
      }
      long origin = ThreadLocalRandom.current().nextLong();
      for (SourceRecord record : read.records()) {
        // The broker gives a retained message at each start, and it would be counted each time.
        if (!(message.retained() && record.isSkipped())) {
          batch.add(message.retained() || message.again() ? record : record.asNewMessage(), origin);
        }
        // Nothing tells one NOREAD from the next, and a case for each would have no end.
        if (record.isUnreadable()
            && !message.retained()
            && (!unreadable.add(record.id())
                || context.known(record) != SourceContext.Known.NOTHING)) {
          String more =
              "More messages have come that equal one that is held as unreadable. Each may stand"
                  + " for a part. ";
          batch.gap(context.gap(more + record.detail()).causedBy("unreadable"));
        }
      }
      if (heap > MAX_HEAP) {
        context.commit(batch);
        batch = new SourceBatch().arrived(Event.Arrival.POSTED);
        heap = 0;
      }
    }
    if (lastAtQos0 != null) {
      long since = Math.max(cursor.lastQos0(), context.state().continuity().since());
      batch.gapUnlessNumbered(
          Gap.of(since == 0 ? joinedAt : since, now, atQos0(lastAtQos0)).causedBy("qos0"));
    }
    if (before / brokerQueue != queued / brokerQueue) {
      batch.gapUnlessNumbersGoOn(queueMayHaveFilled(context));
    }
    context.commit(
        batch.cursor(
            new Cursor(
                cursor.subscribed(),
                cursor.connecting(),
                queued,
                qos0Topics.stream().skip(Math.max(0, qos0Topics.size() - MAX_TOPICS)).toList(),
                lastAtQos0 == null ? cursor.lastQos0() : now)));
  }

  private Gap queueMayHaveFilled(SourceContext context) {
    return context
        .gap(
            "%d messages or more were waiting or came without a pause, so the broker's queue may have filled and dropped others. If the broker keeps more, say so in the source's broker-queue."
                .formatted(brokerQueue))
        .causedBy("queue");
  }

  private void queueWasEmpty(SourceContext context, long time) {
    Cursor cursor = cursor(context);
    // A small count can wait for the next message's commit.
    if (queued > 0 && queued >= brokerQueue / 10) {
      Cursor emptied =
          new Cursor(
              cursor.subscribed(), cursor.connecting(), 0, cursor.qos0Topics(), cursor.lastQos0());
      SourceBatch batch = new SourceBatch().cursor(emptied);
      context.commit(
          queued >= brokerQueue ? batch.gapUnlessNumbersGoOn(queueMayHaveFilled(context)) : batch);
    }
    queued = 0;
    context.caughtUp(time);
  }
}
