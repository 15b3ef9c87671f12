package linetally.agent.adapter.opcua.targets;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.opcua.client.Nodes;
import linetally.agent.adapter.opcua.client.Statuses;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Target;
import linetally.agent.adapter.spi.TargetSettings;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.JsonTemplate;
import linetally.agent.rules.SendResult;
import linetally.agent.source.plc.Range;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import linetally.agent.support.Failures;
import linetally.agent.support.Words;
import linetally.agent.support.settings.Section;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/**
 * Writes each event into a block of tags: the fields, then the trigger in a request of its own, and
 * waits for the PLC's echo. No field is written while the PLC may still be reading the last
 * event's.
 */
public final class TagsTarget implements Target {
  public static final List<String> KEYS = List.of("trigger", "echo", "fields");

  private static final long READY_POLL = 50;
  private static final int READ_BACKS = 6;

  private final UaEndpoint endpoint;
  private final Settings settings;
  private final long sendTimeout;
  private final ScheduledExecutorService thread;
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile ConnectionState state = new ConnectionState.Connecting();
  private @Nullable Block block;

  /** A write whose answer was lost can still land, so the block is left alone for a while. */
  private long quietUntil;

  /** The trigger whose write may still land. Seeing it ends the wait. */
  private @Nullable Long expected;

  private long busySince;

  public record Settings(
      UaServer server,
      ExpandedNodeId triggerNode,
      ExpandedNodeId echoNode,
      Map<ExpandedNodeId, JsonTemplate> fields)
      implements TargetSettings {
    public static Settings read(UaServer server, Section section) {
      Section names = section.get("fields").section();
      Map<ExpandedNodeId, JsonTemplate> fields = new LinkedHashMap<>();
      names
          .keys()
          .forEach(
              node -> fields.put(names.key(node).as(Nodes::parse), names.get(node).template()));
      return new Settings(
          server,
          section.get("trigger").as(Nodes::parse),
          section.get("echo").as(Nodes::parse),
          ImmutableMap.copyOf(fields));
    }

    @Override
    public TargetSettings.Traits traits() {
      return new TargetSettings.Traits(false, false, false);
    }

    @Override
    public Target open(String route, long sendTimeout, SharedConnections shared) {
      return new TagsTarget(this, server.endpoint(shared), route, sendTimeout);
    }
  }

  private TagsTarget(Settings settings, UaEndpoint endpoint, String route, long sendTimeout) {
    this.settings = settings;
    this.endpoint = endpoint;
    this.sendTimeout = sendTimeout;
    this.thread =
        Executors.newSingleThreadScheduledExecutor(work -> Async.daemon("tags-" + route, work));
  }

  @Override
  public String destination() {
    return String.join(
        "\n",
        "opcua-tags",
        settings.server().url().toString(),
        settings.triggerNode().toParseableString(),
        settings.fields().entrySet().stream()
            .map(field -> field.getKey().toParseableString() + "=" + field.getValue())
            .collect(Collectors.joining("\n")));
  }

  @Override
  public int window() {
    return 1;
  }

  @Override
  public String address(Fields event) throws BadEvent {
    for (JsonTemplate field : settings.fields().values()) {
      field.fill(event);
    }
    return "tags";
  }

  @Override
  public JsonNode preview(Fields event) throws BadEvent {
    ObjectNode tags = Json.object();
    for (Map.Entry<ExpandedNodeId, JsonTemplate> field : settings.fields().entrySet()) {
      tags.set(field.getKey().toParseableString(), field.getValue().fill(event));
    }
    return Json.object().set("tags", tags);
  }

  /** The link is up only while the echo equals the trigger. */
  @Override
  public ConnectionState state() {
    if (started.compareAndSet(false, true)) {
      // The last run's final write may still be on its way.
      quietUntil = Clocks.SYSTEM.monotonic() + sendTimeout;
      busySince = quietUntil;
      Async.repeat(thread, 0, READY_POLL, this::prepare);
    }
    return state instanceof Block up && up.tags.connection().ended().isDone()
        ? endpoint.reconnector().otherwise()
        : state;
  }

  private void prepare() {
    UaConnection connection = endpoint.reconnector().connection();
    if (connection == null) {
      state = endpoint.reconnector().otherwise();
      return;
    }
    try {
      if (block == null || !block.tags.connection().equals(connection)) {
        state = state instanceof ConnectionState.Up ? new ConnectionState.Connecting() : state;
        block = new Block(new Tags(connection, sendTimeout));
      }
      if (!(state instanceof ConnectionState.Up)) {
        state = block.readiness();
      }
    } catch (IOException | RuntimeException e) {
      block = null;
      state =
          connection.ended().isDone()
              ? new ConnectionState.Connecting()
              : new ConnectionState.Down("the tag block cannot be used: " + e.getMessage());
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
    }
  }

  @Override
  public List<String> check() {
    TagCheck nodes =
        new TagCheck(endpoint)
            .integer(settings.triggerNode(), true)
            .integer(settings.echoNode(), false);
    settings.fields().keySet().forEach(nodes::fillable);
    return nodes.faults();
  }

  @Override
  public void connectNow() {
    endpoint.reconnector().connectNow();
  }

  @Override
  public String checked() {
    return TagCheck.PASSED;
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  /** The block in one session. */
  private final class Block implements ConnectionState.Up {
    final Tags tags;
    final Tags.Tag trigger;
    final Tags.Tag echo;
    final Range range;
    final List<Tags.Tag> data = new ArrayList<>();

    Block(Tags tags) throws IOException {
      this.tags = tags;
      trigger = tags.describe(settings.triggerNode());
      echo = tags.describe(settings.echoNode());
      range = Tags.range(trigger);
      for (ExpandedNodeId node : settings.fields().keySet()) {
        Tags.Tag tag = tags.describe(node);
        tag.requireFillable();
        data.add(tag);
      }
    }

    private record Numbers(long trigger, long echo) {}

    private Numbers numbers() throws IOException {
      List<DataValue> values = tags.read(List.of(trigger, echo));
      return new Numbers(Tags.whole(trigger, values.get(0)), Tags.whole(echo, values.get(1)));
    }

    ConnectionState readiness() throws IOException {
      Numbers now = numbers();
      long time = Clocks.SYSTEM.monotonic();
      if (now.trigger() != now.echo()) {
        return time - busySince > sendTimeout
            ? new ConnectionState.Down(
                "the PLC has not taken the last event: the trigger is %d and the echo %d. Check that its program runs."
                    .formatted(now.trigger(), now.echo()))
            : new ConnectionState.Connecting();
      }
      return time >= quietUntil || Objects.equals(expected, now.trigger())
          ? this
          : new ConnectionState.Connecting();
    }

    @Override
    public List<CompletableFuture<SendResult>> send(List<Event> events) {
      return events.stream()
          .map(
              event ->
                  CompletableFuture.supplyAsync(() -> deliver(event), thread)
                      .exceptionally(failure -> SendResult.unknown(Failures.describe(failure))))
          .toList();
    }

    private SendResult deliver(Event event) {
      List<Variant> values = new ArrayList<>();
      try {
        Fields content = event.fields();
        for (JsonTemplate template : settings.fields().values()) {
          Tags.Tag tag = data.get(values.size());
          values.add(
              tag.type().convert(template.fill(content), tag.name() + " (" + template + ")"));
        }
      } catch (BadEvent e) {
        return SendResult.eventRejected(e.getMessage());
      }
      SendResult result =
          equals(state) ? handOver(values) : SendResult.notSent("the tag block is not free");
      if (result.kind() != SendResult.Kind.ACCEPTED
          && result.kind() != SendResult.Kind.EVENT_REJECTED
          && result.kind() != SendResult.Kind.ROUTE_REJECTED) {
        busySince = Clocks.SYSTEM.monotonic();
        state = new ConnectionState.Connecting();
      }
      return result;
    }

    private SendResult handOver(List<Variant> values) {
      boolean triggered = false;
      try {
        Numbers before = numbers();
        if (before.trigger() != before.echo()) {
          return SendResult.notSent("the PLC has not taken the last event");
        }
        long next = before.trigger() >= range.greatest() ? 1 : before.trigger() + 1;
        Variant nextTrigger = Tags.integer(trigger, next);
        SendResult refusal = refusal(data, write(data, values, null));
        List<Tags.Tag> all = Stream.concat(data.stream(), Stream.of(trigger)).toList();
        List<Variant> written =
            values.stream()
                .map(value -> tags.connection().types().decoded(new DataValue(value)).getValue())
                .toList();
        List<DataValue> back = tags.read(all);
        // A PLC may take a write only at the end of its cycle.
        for (int tries = 0;
            refusal == null && tries < READ_BACKS && ReadBack.fault(data, written, back) != null;
            tries++) {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(READY_POLL));
          back = tags.read(all);
        }
        if (Tags.whole(trigger, back.get(data.size())) != before.trigger()) {
          return SendResult.unknown(
              "the trigger changed while the fields were written, so the PLC may have taken them");
        }
        refusal = refusal != null ? refusal : ReadBack.fault(data, written, back);
        if (refusal != null) {
          return refusal;
        }
        triggered = true;
        StatusCode status = write(List.of(trigger), List.of(nextTrigger), next).get(0);
        refusal = Statuses.ofWrite(status, trigger.name());
        return refusal != null ? SendResult.routeRejected(refusal.detail()) : awaitEcho(next);
      } catch (IOException e) {
        boolean unsentTrigger = e instanceof UnsentWrite;
        return triggered && !unsentTrigger
            ? SendResult.unknown(Failures.describe(e))
            : SendResult.notSent(Failures.describe(e));
      }
    }

    private List<StatusCode> write(
        List<Tags.Tag> where, List<Variant> values, @Nullable Long triggerValue)
        throws IOException {
      long quiet = Clocks.SYSTEM.monotonic() + 4 * sendTimeout;
      try {
        List<StatusCode> statuses = tags.write(where, values);
        if (statuses.stream()
            .anyMatch(status -> !Statuses.stored(status) && Statuses.ofWrite(status, "") == null)) {
          quietUntil = quiet;
          expected = triggerValue;
        }
        return statuses;
      } catch (Tags.Unanswered e) {
        if (!e.mayHaveActed) {
          throw new UnsentWrite(e);
        }
        quietUntil = quiet;
        expected = triggerValue;
        throw e;
      }
    }

    /** Only a plain Good says that a field holds its value now. */
    private @Nullable SendResult refusal(List<Tags.Tag> where, List<StatusCode> statuses) {
      for (int i = 0; i < where.size(); i++) {
        if (!Statuses.stored(statuses.get(i))) {
          String answer = where.get(i).name() + " was answered " + Statuses.name(statuses.get(i));
          return requireNonNullElse(
              Statuses.ofWrite(statuses.get(i), where.get(i).name()),
              Statuses.name(statuses.get(i)).equals("Good_Clamped")
                  ? SendResult.eventRejected("The write of " + answer + ".")
                  : SendResult.notSent("the write of " + answer));
        }
      }
      return null;
    }

    private SendResult awaitEcho(long next) throws IOException {
      long began = Clocks.SYSTEM.monotonic();
      for (long waited = 0; waited < sendTimeout; waited = Clocks.SYSTEM.monotonic() - began) {
        if (numbers().echo() == next) {
          quietUntil = Long.MIN_VALUE;
          return SendResult.accepted("the PLC echoed trigger " + next);
        }
        Uninterruptibles.sleepUninterruptibly(
            Duration.ofMillis(Math.min(READY_POLL, 2 + waited / 4)));
      }
      return SendResult.unknown(
          "the PLC did not echo trigger " + next + " within " + Words.duration(sendTimeout));
    }
  }

  /** A write that certainly did not reach the server. */
  private static final class UnsentWrite extends IOException {
    private static final long serialVersionUID = 1;

    UnsentWrite(IOException cause) {
      super(cause);
    }
  }
}
