package linetally.agent.web.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.intake.BinaryEvent;
import linetally.agent.intake.Intake;
import linetally.agent.intake.Receipt;
import linetally.agent.intake.RequestBatch;
import linetally.agent.support.Words;
import linetally.agent.web.server.Problem;

/** {@code POST /v1/events}. */
final class RecordCalls {
  /** Bodies in memory at once, in KiB. Each costs about three times its size to handle. */
  private static final int BUDGET = 20 * 1024;

  /** A body this small takes nothing from the budget, so no slow upload holds up one event. */
  private static final int SMALL = 64 * 1024;

  private final Intake intake;
  private final Semaphore budget = new Semaphore(BUDGET, true);

  RecordCalls(Intake intake) {
    this.intake = intake;
  }

  void post(ApiRequest request) {
    long declared = request.http().req().getContentLengthLong();
    if (declared > RequestBatch.MAX_BYTES) {
      throw tooLarge();
    }
    int held = 0;
    try {
      InputStream in = request.http().bodyInputStream();
      byte[] body = in.readNBytes((int) (declared < 0 ? SMALL : Math.min(declared, SMALL)));
      if (body.length == SMALL) {
        int most = declared < 0 ? RequestBatch.MAX_BYTES + 1 : (int) declared;
        if (!Uninterruptibles.tryAcquireUninterruptibly(
            budget, most / 1024, Duration.ofSeconds(5))) {
          throw new Problem(
              503,
              "The agent is busy with other large requests. Nothing was recorded. Send this one"
                  + " again.");
        }
        held = most / 1024;
        body = Arrays.copyOf(body, most);
        int length = SMALL + in.readNBytes(body, SMALL, most - SMALL);
        if (length > RequestBatch.MAX_BYTES) {
          throw tooLarge();
        }
        body = length == most ? body : Arrays.copyOf(body, length);
      }
      record(request, events(request.http(), body));
    } catch (BadEvent e) {
      throw Problem.of(e.kind(), e.getMessage());
    } catch (IOException e) {
      throw new Problem(400, "The body did not arrive whole. Nothing was recorded.");
    } finally {
      budget.release(held);
    }
  }

  private static RequestBatch events(Context http, byte[] body) throws BadEvent {
    String key = http.header("Idempotency-Key");
    String type = http.header("Content-Type");
    return BinaryEvent.isOne(http.header("ce-specversion"), type)
        ? RequestBatch.of(new BinaryEvent(http.headerMap(), type), body, key)
        : RequestBatch.of(body, key);
  }

  private static Problem tooLarge() {
    return new Problem(
        413,
        "The body is larger than the limit of 16 MiB. Nothing was recorded. Send smaller batches.");
  }

  private void record(ApiRequest request, RequestBatch batch) {
    List<ObjectNode> results =
        intake.record(batch.offers()).stream().map(RecordCalls::result).toList();
    if (batch.batch()) {
      ObjectNode json = Json.object();
      json.putArray("results").addAll(results);
      request.answer(200, json);
    } else {
      ObjectNode only = results.get(0);
      int status = only.path("status").asInt();
      request.answer(status, status < 400 ? only.without("status") : only);
    }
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
