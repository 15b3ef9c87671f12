package linetally.simulator.plant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The store's HTTP calls. */
record StoreCalls(ReferenceStore store, Faults faults) {
  private static final Pattern RANGE = Pattern.compile("from=([-:.\\dT]+Z)&to=([-:.\\dT]+Z)");
  private static final long LONGEST_HANG = 120_000;

  /**
   * {@code GET /entries?action_id=A,B}, {@code ?serial=TEXT}, or {@code ?from=TIME&to=TIME} for
   * those stored in between.
   */
  void entries(HttpExchange exchange) throws IOException {
    String query = requireNonNullElse(exchange.getRequestURI().getQuery(), "");
    Matcher range = RANGE.matcher(query);
    if (faults.isOn(Fault.STORE_DOWN)) {
      Web.answer(exchange, 503, Jsons.object().put("detail", "The store is down."));
    } else if (faults.isOn(Fault.STORE_LOGIN_PAGE)) {
      Web.answer(
          exchange, 200, "text/html", "<html><body><form>Please sign in</form></body></html>");
    } else if (faults.isOn(Fault.STORE_HANGS)) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write("{\"entries\": [".getBytes(UTF_8));
      exchange.getResponseBody().flush();
      for (long waited = 0; faults.isOn(Fault.STORE_HANGS) && waited < LONGEST_HANG; waited += 20) {
        Background.pause(20);
      }
    } else if (!query.startsWith("action_id=")
        && !query.startsWith("serial=")
        && !range.matches()) {
      Web.answer(exchange, 400, Jsons.object().put("detail", "Ask for /entries?action_id=ID,ID"));
    } else {
      store.asked();
      StringJoiner entries = new StringJoiner(",", "{\"entries\":[", "]}");
      (range.matches()
              ? between(Instant.parse(range.group(1)), Instant.parse(range.group(2)))
              : query.startsWith("serial=")
                  ? store.visibleWith(query.substring("serial=".length())).stream()
                  : Arrays.stream(query.substring("action_id=".length()).split(","))
                      .distinct()
                      .flatMap(actionId -> store.visible(actionId).stream()))
          .limit(faults.isOn(Fault.STORE_CUTS_PAGES) ? 2 : Long.MAX_VALUE)
          .forEach(row -> entries.add(json(row)));
      Web.answer(exchange, 200, "application/json", entries.toString());
    }
  }

  /** It does not parse the row again, so that a benchmark measures the agent. */
  private static String json(ReferenceStore.Row row) {
    return "{\"action_id\":"
        + '"'
        + new String(JsonStringEncoder.getInstance().quoteAsString(row.actionId()))
        + "\",\"entry_id\":"
        + row.entryId()
        + (row.fields().length() > 2 ? "," : "")
        + row.fields().substring(1);
  }

  private Stream<ReferenceStore.Row> between(Instant from, Instant to) {
    return store.all().stream()
        .filter(row -> row.storedAt() >= from.toEpochMilli() && row.storedAt() < to.toEpochMilli());
  }

  /** {@code GET /tally}: what the store really holds. */
  void tally(HttpExchange exchange) throws IOException {
    Web.answer(
        exchange,
        200,
        Jsons.object()
            .put("writes", store.writes())
            .put("action_ids", store.actionIds())
            .put("stored_twice", store.storedTwice()));
  }

  /** {@code GET /serials}: how many entries each serial really has. */
  void serials(HttpExchange exchange) throws IOException {
    Web.answer(exchange, 200, Jsons.MAPPER.valueToTree(store.bySerial()));
  }
}
