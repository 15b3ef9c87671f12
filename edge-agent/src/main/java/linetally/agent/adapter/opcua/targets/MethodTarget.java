package linetally.agent.adapter.opcua.targets;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.common.BookedWhen;
import linetally.agent.adapter.common.NamedEntries;
import linetally.agent.adapter.opcua.client.EntryIds;
import linetally.agent.adapter.opcua.client.Nodes;
import linetally.agent.adapter.opcua.client.ServerMethod;
import linetally.agent.adapter.opcua.client.Signature;
import linetally.agent.adapter.opcua.client.Statuses;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.adapter.opcua.client.UaValues;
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
import linetally.agent.support.Async;
import linetally.agent.support.Failures;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodResult;
import org.jspecify.annotations.Nullable;

/** Writes each event by one call of an OPC UA method. */
public final class MethodTarget implements Target {
  public static final List<String> KEYS =
      List.of("object", "method", "arguments", "entry-id", "booked-when", "no-effect");

  private static final long DESCRIBE_AGAIN = SECONDS.toNanos(2);

  private final UaEndpoint endpoint;
  private final Settings settings;
  private final ServerMethod method;
  private final long sendTimeout;
  private final NamedEntries named = new NamedEntries();
  private @Nullable UaConnection described;
  private CompletableFuture<ConnectionState> link = new CompletableFuture<>();
  private ConnectionState last = new ConnectionState.Connecting();
  private long describedAt;

  public record Settings(
      UaServer server,
      ServerMethod method,
      List<JsonTemplate> arguments,
      @Nullable String entryId,
      BookedWhen bookedWhen,
      Statuses statuses)
      implements TargetSettings {
    public static Settings read(UaServer server, Section section) {
      Stream<String> codes =
          section.list("no-effect").stream().map(code -> code.as(Statuses::badCode));
      return new Settings(
          server,
          new ServerMethod(section),
          section.get("arguments").list().stream().map(Setting::template).toList(),
          section.find("entry-id").map(Setting::text).orElse(null),
          BookedWhen.read(section),
          new Statuses(section.has("no-effect") ? codes.collect(Collectors.toSet()) : null));
    }

    @Override
    public TargetSettings.Traits traits() {
      return new TargetSettings.Traits(false, false, entryId != null);
    }

    @Override
    public Target open(String route, long sendTimeout, SharedConnections shared) {
      return new MethodTarget(this, server.endpoint(shared), sendTimeout);
    }
  }

  private MethodTarget(Settings settings, UaEndpoint endpoint, long sendTimeout) {
    this.settings = settings;
    this.endpoint = endpoint;
    this.method = settings.method();
    this.sendTimeout = sendTimeout;
  }

  @Override
  public String destination() {
    return String.join(
        "\n",
        "opcua-method",
        settings.server().url().toString(),
        method.toString(),
        settings.arguments().toString());
  }

  @Override
  public String address(Fields event) throws BadEvent {
    for (JsonTemplate argument : settings.arguments()) {
      argument.fill(event);
    }
    return "method";
  }

  @Override
  public JsonNode preview(Fields event) throws BadEvent {
    ObjectNode call = Json.object().put("method", method.name());
    ArrayNode arguments = call.putArray("arguments");
    for (JsonTemplate argument : settings.arguments()) {
      arguments.add(argument.fill(event));
    }
    return call;
  }

  /** The link is up only once this session's signature of the method has been read. */
  @Override
  public ConnectionState state() {
    UaConnection connection = endpoint.reconnector().connection();
    if (connection == null) {
      return endpoint.reconnector().otherwise();
    }
    if (!connection.equals(described)) {
      last = new ConnectionState.Connecting();
      describe(connection);
    } else if (link.isDone()) {
      last = link.join();
      if ((!(last instanceof Caller caller) || caller.outdated)
          && System.nanoTime() - describedAt > DESCRIBE_AGAIN) {
        describe(connection);
      }
    }
    return last;
  }

  private void describe(UaConnection connection) {
    described = connection;
    describedAt = System.nanoTime();
    link =
        CompletableFuture.<ConnectionState>supplyAsync(
                () -> new Caller(connection, method.read(connection)),
                work -> Async.daemon("describe-" + settings.server().name(), work).start())
            .exceptionally(
                failure ->
                    connection.ended().isDone()
                        ? new ConnectionState.Connecting()
                        : new ConnectionState.Down(unusable(failure)));
  }

  @Override
  public List<String> check() {
    try {
      UaConnection connection = endpoint.connection();
      NodeId id = new Caller(connection, method.read(connection)).signature.method();
      return Boolean.FALSE.equals(
              new Tags(connection, sendTimeout).attribute(id, AttributeId.UserExecutable))
          ? List.of(
              "This user may not call method "
                  + method.name()
                  + ". Check its rights on the server.")
          : List.of();
    } catch (IOException | RuntimeException e) {
      return List.of(unusable(e));
    }
  }

  @Override
  public List<String> warnings() {
    try {
      List<String> others =
          method.read(endpoint.connection()).outputs().stream()
              .map(Signature.Parameter::name)
              .filter(name -> !name.equals(settings.entryId()))
              .toList();
      return settings.entryId() == null
              || settings.bookedWhen().expression() != null
              || others.isEmpty()
          ? List.of()
          : List.of(
              "An answer with an id confirms its event. If the output %s can report a refusal, add a line such as \"booked-when: %s = 0\"."
                  .formatted(String.join(" or ", others), others.get(0)));
    } catch (IOException | RuntimeException e) {
      // The check has said so.
      return List.of();
    }
  }

  private String unusable(Throwable failure) {
    return "method %s cannot be used (%s). Check the route's target settings against the server."
        .formatted(method.name(), Statuses.cause(failure));
  }

  @Override
  public void connectNow() {
    endpoint.reconnector().connectNow();
  }

  @Override
  public String checked() {
    return TagCheck.PASSED;
  }

  /** The method in one session. */
  private final class Caller implements ConnectionState.Up {
    /** Small enough for the message size of a small PLC. A larger event goes alone. */
    private static final int REQUEST_BYTES = 32 * 1024;

    private final UaConnection connection;
    private final Signature signature;
    private final List<String> names = new ArrayList<>();
    private final int entryOutput;

    /** Set after a refusal, because the server's program may have changed under the session. */
    private volatile boolean outdated;

    Caller(UaConnection connection, Signature signature) {
      this.connection = connection;
      this.signature = signature;
      if (signature.inputs().size() != settings.arguments().size()) {
        throw new Nodes.Unusable(
            "it takes %d arguments, %s, and the route gives %d"
                .formatted(
                    signature.inputs().size(),
                    signature.inputs().stream().map(Signature.Parameter::name).toList(),
                    settings.arguments().size()));
      }
      for (Signature.Parameter input : signature.inputs()) {
        if (!input.type().canBeFilled()) {
          throw new Nodes.Unusable(
              "its argument %s has the type %s, which the agent cannot fill"
                  .formatted(input.name(), input.type()));
        }
        names.add(
            "argument %s (%s)".formatted(input.name(), settings.arguments().get(names.size())));
      }
      List<String> outputs = signature.outputs().stream().map(Signature.Parameter::name).toList();
      entryOutput = settings.entryId() == null ? -1 : outputs.indexOf(settings.entryId());
      if (settings.entryId() != null && entryOutput < 0) {
        throw new Nodes.Unusable(
            "it has no output %s, only %s".formatted(settings.entryId(), outputs));
      }
      if (entryOutput >= 0
          && !EntryIds.TYPES.contains(signature.outputs().get(entryOutput).type().builtIn())) {
        throw new Nodes.Unusable(
            "its output " + settings.entryId() + " is not a String, an integer or a Guid");
      }
    }

    @Override
    public List<CompletableFuture<SendResult>> send(List<Event> events) {
      List<CompletableFuture<SendResult>> outcomes = new ArrayList<>();
      List<CallMethodRequest> calls = new ArrayList<>();
      List<CompletableFuture<SendResult>> waiting = new ArrayList<>();
      int bytes = 0;
      for (Event event : events) {
        CompletableFuture<SendResult> outcome = new CompletableFuture<>();
        outcomes.add(outcome.thenApply(result -> named.own(event.actionId(), result)));
        if (calls.size() == connection.maxCalls() || bytes + event.json().length > REQUEST_BYTES) {
          flush(calls, waiting);
          bytes = 0;
        }
        try {
          calls.add(call(event.fields()));
          waiting.add(outcome);
          bytes += event.json().length;
        } catch (BadEvent | RuntimeException e) {
          outcome.complete(SendResult.eventRejected(Failures.describe(e)));
        }
      }
      flush(calls, waiting);
      return outcomes;
    }

    private CallMethodRequest call(Fields event) throws BadEvent {
      Variant[] values = new Variant[settings.arguments().size()];
      for (int i = 0; i < values.length; i++) {
        values[i] =
            signature
                .inputs()
                .get(i)
                .type()
                .convert(settings.arguments().get(i).fill(event), names.get(i));
      }
      return signature.call(values);
    }

    private void flush(List<CallMethodRequest> calls, List<CompletableFuture<SendResult>> waiting) {
      List<CompletableFuture<SendResult>> outcomes = List.copyOf(waiting);
      if (!calls.isEmpty()) {
        connection
            .call(calls, sendTimeout)
            .thenAccept(
                reply -> {
                  for (int i = 0; i < outcomes.size(); i++) {
                    outcomes.get(i).complete(outcome(reply, i));
                  }
                })
            .exceptionally(
                failure -> {
                  SendResult unread =
                      SendResult.unknown(
                          "the answer cannot be read: " + Failures.describe(failure));
                  outcomes.forEach(outcome -> outcome.complete(unread));
                  return null;
                });
      }
      calls.clear();
      waiting.clear();
    }

    private SendResult outcome(UaConnection.Reply reply, int index) {
      if (reply instanceof UaConnection.Reply.Lost lost) {
        return lost.sent() ? SendResult.unknown(lost.cause()) : SendResult.notSent(lost.cause());
      }
      if (reply instanceof UaConnection.Reply.Faulted fault) {
        outdated = true;
        return Statuses.ofRequest(fault.status());
      }
      CallMethodResult result = ((UaConnection.Reply.Answered) reply).results().get(index);
      SendResult outcome = settings.statuses().ofCall(result, method.name(), names);
      if (outcome.kind() == SendResult.Kind.ROUTE_REJECTED) {
        outdated = true;
      }
      if (!Statuses.stored(result.getStatusCode())) {
        return outcome;
      }
      SendResult stored = new SendResult(outcome.kind(), outcome.detail(), entry(result));
      if (entryOutput < 0 && settings.bookedWhen().expression() == null) {
        return stored;
      }
      ObjectNode outputs = outputs(result);
      return settings
          .bookedWhen()
          .objection(outputs, Json::object, () -> "The method answered " + Json.write(outputs))
          .orElse(stored);
    }

    private ObjectNode outputs(CallMethodResult result) {
      Variant[] values = requireNonNullElse(result.getOutputArguments(), new Variant[0]);
      ObjectNode outputs = Json.object();
      for (int i = 0; i < Math.min(values.length, signature.outputs().size()); i++) {
        JsonNode value = UaValues.json(values[i]);
        if (!value.isMissingNode()) {
          outputs.set(signature.outputs().get(i).name(), value);
        }
      }
      return outputs;
    }

    private @Nullable String entry(CallMethodResult result) {
      Variant[] outputs = result.getOutputArguments();
      return entryOutput < 0 || outputs == null || entryOutput >= outputs.length
          ? null
          : EntryIds.of(outputs[entryOutput].getValue());
    }
  }
}
