package linetally.agent.rules;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/** What the store's entries say of an event: none, one that agrees or differs, or several. */
public final class EntryMatcher {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?\\d{1,1000}(\\.\\d{1,1000})?([eE][-+]?\\d{1,4})?");

  private EntryMatcher() {}

  /**
   * Groups an answer by action id.
   *
   * @throws StoreFault if it has an entry that nobody asked for
   */
  public static Map<ActionId, List<StoreEntry>> group(
      List<ActionId> asked, List<StoreEntry> answer) {
    Map<ActionId, List<StoreEntry>> groups = new HashMap<>();
    asked.forEach(actionId -> groups.put(actionId, new ArrayList<>(1)));
    for (StoreEntry entry : answer) {
      ActionId.parse(entry.actionId())
          .map(groups::get)
          .orElseThrow(
              () ->
                  new StoreFault(
                      "the answer has an entry that was not asked for, with action id "
                          + Json.quoted(TextNode.valueOf(entry.actionId()))
                          + "; the lookup must filter by action id, and the store must keep all 26"
                          + " characters"))
          .add(entry);
    }
    return groups;
  }

  public static LookupResult result(Event event, List<StoreEntry> entries, List<String> compare) {
    if (entries.isEmpty() || entries.get(0).isReservation()) {
      return LookupResult.NOT_SEEN;
    }
    List<String> ids = entries.stream().map(StoreEntry::entryId).filter(Objects::nonNull).toList();
    if (entries.size() > 1) {
      return new LookupResult(LookupResult.Kind.SEVERAL, entries.size(), ids, "", null);
    }
    StoreEntry entry = entries.get(0);
    StoreEntry.Doubt doubt =
        entry.doubt() != null ? entry.doubt() : differences(event.fields(), entry, compare);
    return doubt == null
        ? new LookupResult(LookupResult.Kind.ONCE, 1, ids, "", null)
        : new LookupResult(LookupResult.Kind.DIFFERENT, 1, ids, doubt.detail(), doubt.cause());
  }

  private static StoreEntry.@Nullable Doubt differences(
      Fields event, StoreEntry entry, List<String> compare) {
    List<String> values = new ArrayList<>();
    for (String field : compare) {
      JsonNode sent = event.value("data." + field);
      JsonNode stored = entry.values().getOrDefault(field, MissingNode.getInstance());
      if (!agree(sent, stored)) {
        Collections.addAll(values, field, Json.quoted(sent), Json.quoted(stored));
      }
    }
    return values.isEmpty()
        ? null
        : StoreEntry.Doubt.of(Cause.Code.FIELDS_DIFFER, values.toArray(String[]::new));
  }

  /** Whether the store holds the value that was sent, in whatever way its column spells it. */
  static boolean agree(JsonNode sent, JsonNode stored) {
    if (absent(sent) || absent(stored)) {
      return absent(sent) && absent(stored);
    }
    String text = Json.text(stored);
    if (sent.isNumber()) {
      return NUMBER.matcher(text.strip()).matches()
          && new BigDecimal(text.strip()).compareTo(sent.decimalValue()) == 0;
    }
    if (sent.isBoolean()) {
      return Set.of(sent.asText(), sent.booleanValue() ? "1" : "0")
          .contains(Ascii.toLowerCase(text.strip()));
    }
    if (sent.isContainerNode()) {
      try {
        return Content.same(sent, Json.MAPPER.readTree(text));
      } catch (JsonProcessingException e) {
        return false;
      }
    }
    if (stored.isNumber()) {
      // "1.5" may be stored as 1.50. But "000123" as 123 has lost its zeros.
      return sent.asText().matches("-?(0|[1-9]\\d{0,999})(\\.\\d{1,1000})?")
          && new BigDecimal(sent.asText()).compareTo(stored.decimalValue()) == 0;
    }
    // A CHAR column pads with spaces.
    return sent.asText().stripTrailing().equals(text.stripTrailing())
        || sameInstant(sent.asText(), text);
  }

  /** A value in one spelling: the same for any two that agree, and for a few that do not. */
  static String plain(JsonNode value) {
    String text = Json.text(value.isMissingNode() ? NullNode.getInstance() : value).strip();
    if (NUMBER.matcher(text).matches()) {
      return new BigDecimal(text).stripTrailingZeros().toString();
    }
    try {
      return text.matches("\\d{4}-\\d\\d-\\d\\dT.*")
          ? OffsetDateTime.parse(text).toInstant().toString()
          : text.equalsIgnoreCase("true") ? "1" : text.equalsIgnoreCase("false") ? "0" : text;
    } catch (DateTimeParseException e) {
      return text;
    }
  }

  private static boolean absent(JsonNode value) {
    return value.isNull() || value.isMissingNode();
  }

  private static boolean sameInstant(String a, String b) {
    try {
      return OffsetDateTime.parse(a).isEqual(OffsetDateTime.parse(b));
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
