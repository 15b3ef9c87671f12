package linetally.agent.web.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import linetally.agent.event.Json;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.EventJson;
import linetally.agent.review.GapGroups;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Problem;
import org.slf4j.LoggerFactory;

/**
 * The calls about gaps. They also serve a source that is no longer configured, and the ledger's own
 * gaps.
 */
record GapCalls(AgentServices services) {
  private static final Pattern NUMBERS = Pattern.compile("([1-9]\\d{0,15})(?:-([1-9]\\d{0,15}))?");

  private Gaps named(ApiRequest request) {
    Set<String> names = services.gapSources();
    String name = request.text("source");
    if (!names.contains(name)) {
      throw new Problem(
          404,
          "There is no source %s. The sources are: %s.".formatted(name, String.join(", ", names)));
    }
    return services.ledger().source(name).gaps();
  }

  void list(ApiRequest request) {
    Gaps gaps = named(request);
    long after = request.number("after", 0, 0, Long.MAX_VALUE);
    List<GapEntry> page = gaps.page(after, (int) request.number("limit", 100, 1, 1_000));
    ObjectNode json = Json.object();
    json.putArray("gaps").addAll(page.stream().map(EventJson::of).toList());
    long next = after + page.size();
    request.answer(200, json.put("next", next < gaps.totals().all() ? Long.toString(next) : null));
  }

  void explain(ApiRequest request) {
    Gaps gaps = named(request);
    JsonNode body = request.json();
    String source = request.text("source");
    Matcher numbers = NUMBERS.matcher(request.text("gap"));
    if (!numbers.matches()) {
      throw new Problem(400, "Give the gap's number, such as 3, or several as 3-7.");
    }
    long first = Long.parseLong(numbers.group(1));
    long last = numbers.group(2) == null ? first : Long.parseLong(numbers.group(2));
    if (last < first || last > gaps.totals().all()) {
      throw new Problem(
          404,
          "Source %s has no gap %s. It has %d. See: edge-agent source gaps '%s'"
              .formatted(source, numbers.group(), gaps.totals().all(), source));
    }
    GapEntry.Explanation explanation = explanation(request.user(), body, first == last);
    List<GapGroups.Member> others =
        body.path("together").asBoolean() ? together(source, first, last, explanation) : List.of();
    int closed = services.explainGaps(source, first, last, explanation, request.login());
    for (GapGroups.Member other : others) {
      long number = other.entry().number();
      closed += services.explainGaps(other.source(), number, number, explanation, request.login());
    }
    if (closed == 0) {
      String by = requireNonNull(gaps.page(first - 1, 1).get(0).explanation()).by();
      throw new Problem(
          409,
          "Gap %s of source %s is explained already, by %s. An explanation is never changed."
              .formatted(numbers.group(), source, by));
    }
    LoggerFactory.getLogger(GapCalls.class)
        .info(
            "Gap {} of source {} was explained by {}.", numbers.group(), source, explanation.by());
    request.answer(
        200,
        Json.object()
            .put("source", source)
            .put("explained", closed)
            .put("by", explanation.by())
            .put(
                "together",
                others.stream()
                    .map(one -> one.source() + " " + one.entry().number())
                    .collect(Collectors.joining(", "))));
  }

  /** The open gaps of the same time as these. */
  private List<GapGroups.Member> together(
      String source, long first, long last, GapEntry.Explanation explanation) {
    if (explanation.quantity() != null) {
      throw new Problem(
          422,
          "A quantity goes with one gap. Explain that one first, and then the others together.");
    }
    return GapGroups.of(services.ledger(), services.gapSources()).stream()
        .filter(
            group ->
                group.stream()
                    .anyMatch(
                        one ->
                            one.source().equals(source)
                                && one.entry().number() >= first
                                && one.entry().number() <= last))
        .flatMap(List::stream)
        .toList();
  }

  /** Only the data folder's owner may say who explains. */
  private static GapEntry.Explanation explanation(
      LedgerUsers.User user, JsonNode body, boolean single) {
    boolean owner = user.role() == LedgerUsers.Role.OWNER && body.has("by");
    String by = owner ? body.path("by").asText("").strip() : user.name();
    String note = body.path("note").asText("").strip();
    JsonNode quantity = body.path("quantity");
    if (note.isEmpty()
        || note.length() > DecisionRequest.MAX_NOTE
        || by.isEmpty()
        || by.length() > DecisionRequest.MAX_NAME) {
      throw new Problem(
          422,
          "An explanation needs a note of 1 to 1,000 characters that says what happened, and a name"
              + " of at most 200.");
    }
    if (body.hasNonNull("quantity")
        && !(single
            && quantity.isNumber()
            && quantity.decimalValue().signum() >= 0
            && quantity.decimalValue().precision() <= 18
            && Math.abs((long) quantity.decimalValue().scale()) <= 9)) {
      throw new Problem(
          422,
          "A quantity is a number of 0 or more, with at most 18 digits, and goes with one gap.");
    }
    return new GapEntry.Explanation(
        System.currentTimeMillis(),
        by,
        owner && body.path("claimed").asBoolean(true),
        note,
        quantity.isNumber() ? quantity.decimalValue() : null);
  }
}
