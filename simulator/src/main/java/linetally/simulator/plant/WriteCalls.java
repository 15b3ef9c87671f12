package linetally.simulator.plant;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;

/** {@code POST /bookings}: a web service that stores an entry, and the faults that it can have. */
record WriteCalls(ReferenceStore store, Faults faults) {
  void book(HttpExchange exchange) throws IOException {
    Write body =
        Write.ofMessage(exchange.getRequestURI().toString(), Web.body(exchange).toString());
    Write write =
        new Write(
            requireNonNullElse(
                exchange.getRequestHeaders().getFirst("Idempotency-Key"), body.actionId()),
            body.fields(),
            body.text());
    if (!exchange.getRequestMethod().matches("POST|PUT|PATCH")) {
      refuse(exchange, 405, "Use POST.");
    } else if (faults.hit(Fault.DENY, write)) {
      refuse(exchange, 403, "Not allowed.");
    } else if (faults.hit(Fault.REJECT, write)) {
      refuse(exchange, 422, "The quantity is out of range.");
    } else if (faults.hit(Fault.DROP, write)) {
      Web.answer(exchange, 200, Jsons.object());
    } else if (!faults.hit(Fault.BREAK_CONNECTION, write)
        && !faults.hit(Fault.LOSE_REQUEST, write)) {
      store(exchange, write);
    }
  }

  /** A call that gives no answer ends its connection. */
  private void store(HttpExchange exchange, Write write) throws IOException {
    faults.strike(Fault.ACT_LATE, write).ifPresent(rule -> Background.pause(rule.delay()));
    long entryId = store.add(write);
    if (faults.hit(Fault.DELIVER_TWICE, write)) {
      store.add(write);
    }
    if (faults.hit(Fault.ACT_THEN_FAIL, write)) {
      refuse(exchange, 500, "An internal error.");
    } else if (!faults.hit(Fault.LOSE_REPLY, write)) {
      Web.answer(exchange, 201, Jsons.object().put("entry_id", entryId));
    }
  }

  private static void refuse(HttpExchange exchange, int status, String detail) throws IOException {
    Web.answer(exchange, status, Jsons.object().put("detail", detail));
  }
}
