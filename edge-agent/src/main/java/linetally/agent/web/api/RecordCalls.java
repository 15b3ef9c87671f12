package linetally.agent.web.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import java.util.List;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.source.BinaryEvent;
import linetally.agent.source.Intake;
import linetally.agent.source.Receipt;
import linetally.agent.source.RequestBatch;
import linetally.agent.support.Words;
import linetally.agent.web.server.Answer;
import linetally.agent.web.server.Problem;

/**
 * {@code POST /v1/events}, for what {@link SmallPosts} does not take. It makes the answers of both.
 */
final class RecordCalls {
  private final Intake intake;

  RecordCalls(Intake intake) {
    this.intake = intake;
  }

  void post(ApiRequest request) {
    record(request, Event.Arrival.POSTED);
  }

  /** For the command {@code record}. A person's own act raises no question about its age. */
  void fromCommandLine(ApiRequest request) {
    record(request, Event.Arrival.GIVEN);
  }

  private void record(ApiRequest request, Event.Arrival arrival) {
    try {
      RequestBatch batch = events(request.http(), request.body().array(), request.body().limit());
      Answer answer = answer(batch, intake.record(batch.offers(), arrival));
      request.answer(answer.status(), answer.body());
    } catch (BadEvent e) {
      throw Problem.of(e.kind(), e.getMessage());
    }
  }

  private static RequestBatch events(Context http, byte[] body, int length) throws BadEvent {
    String key = http.header("Idempotency-Key");
    String type = http.header("Content-Type");
    return BinaryEvent.isOne(http.header("ce-specversion"), type)
        ? RequestBatch.of(new BinaryEvent(http.headerMap(), type), body, length, key)
        : RequestBatch.of(body, length, key);
  }

  static Answer answer(RequestBatch batch, List<Receipt> receipts) {
    List<ObjectNode> results = receipts.stream().map(RecordCalls::result).toList();
    if (batch.batch()) {
      ObjectNode json = Json.object();
      json.putArray("results").addAll(results);
      return new Answer(200, json);
    }
    ObjectNode only = results.get(0);
    int status = only.path("status").asInt();
    return new Answer(status, status < 400 ? only.without("status") : only);
  }

  private static ObjectNode result(Receipt receipt) {
    if (receipt instanceof Receipt.Taken taken) {
      return Json.object()
          .put("status", taken.repeat() ? 200 : 201)
          .put("action_id", taken.actionId().text())
          .put("state", Words.of(taken.state()));
    }
    if (receipt instanceof Receipt.Conflict conflict) {
      return new Problem(409, conflict.detail())
          .document()
          .put("action_id", conflict.actionId().text());
    }
    Receipt.Refused refused = (Receipt.Refused) receipt;
    return Problem.of(refused.kind(), refused.detail()).document();
  }
}
