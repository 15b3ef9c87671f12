package linetally.agent.rules;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.ValueComparison;
import org.jspecify.annotations.Nullable;

/**
 * What the store's entries say of an event: none, one that agrees or differs, or several.
 *
 * @param listed the fields of {@code data} to compare. Without a list, all that both have.
 * @param message what the target sends for an event, if a receiver can hash that
 * @param destination the digest of the settings that make the message
 */
public record EntryMatcher(
    @Nullable List<String> listed,
    @Nullable BusinessKey key,
    Function<Fields, Optional<byte[]>> message,
    String destination) {
  /** The name of the receiver's hash among an entry's values. */
  public static final String HASH = "content_hash";

  /**
   * An answer for one event.
   *
   * @param compared whether its one entry had anything to agree or differ with
   */
  public record Match(LookupResult result, boolean compared) {}

  public Match match(Event event, History history, List<StoreEntry> entries) {
    if (entries.isEmpty()) {
      return new Match(LookupResult.NOT_SEEN, false);
    }
    StoreEntry entry = entries.get(0);
    ReasonDetail doubt = entry.doubt();
    if (doubt != null
        && entry.isRefusal()
        && (history.seen() ? entry.hasGuardRow() : history.lastEffective() != null)
        // The guard is read afresh, while a receiver's note may be about an earlier attempt.
        && !(doubt.code() == ReasonDetail.Code.REFUSED && history.knewBeforeAttempt(doubt))) {
      return new Match(
          new LookupResult(LookupResult.Kind.NOT_SEEN, 0, List.of(), doubt.text(), doubt), false);
    }
    if (entry.isReservation()) {
      boolean failed =
          requireNonNull(doubt).code() == ReasonDetail.Code.KEY_UNUSABLE
              && history.lastEffective() != null;
      return new Match(
          failed ? unreliable(event, doubt.values().get(0)) : LookupResult.NOT_SEEN, false);
    }
    List<String> ids = entries.stream().map(StoreEntry::entryId).filter(Objects::nonNull).toList();
    if (entries.size() > 1) {
      return new Match(
          new LookupResult(LookupResult.Kind.SEVERAL, entries.size(), ids, "", null), false);
    }
    Fields fields = event.fields();
    Map<String, JsonNode> sent = sentValues(fields, entry);
    Optional<Boolean> sameHash = sameHash(fields, history, entry);
    // An event that agreed once was booked by the statement of that time.
    RecordedLookup shown = history.shown();
    if (entry.values().containsKey(GuardRow.ELSEWHERE)
        && (shown == null
            || ReasonDetail.of(ReasonDetail.Code.OTHER_TABLE).equals(shown.result().cause()))) {
      doubt = ReasonDetail.of(ReasonDetail.Code.OTHER_TABLE);
    }
    doubt = doubt != null ? doubt : differences(sent, entry);
    if (doubt == null && !sameHash.orElse(true)) {
      doubt = ReasonDetail.of(ReasonDetail.Code.CONTENT_DIFFERS);
    }
    LookupResult result =
        doubt == null
            ? new LookupResult(LookupResult.Kind.ONCE, 1, ids, "", null)
            : new LookupResult(LookupResult.Kind.DIFFERENT, 1, ids, doubt.text(), doubt);
    // A listed field that both lack agrees, and shows nothing.
    boolean anyValue = sent.values().stream().anyMatch(value -> !ValueComparison.absent(value));
    return new Match(result, anyValue || sameHash.isPresent() || key != null);
  }

  /** A failed lookup. A person needs the key's values to make it by hand. */
  public LookupResult unreliable(Event event, String cause) {
    try {
      String values =
          key == null ? "" : Ascii.truncate(BusinessKey.words(key.of(event.fields())), 200, "...");
      return LookupResult.unreliable(values.isEmpty() ? cause : "for " + values + ": " + cause);
    } catch (BadEvent e) {
      return LookupResult.unreliable(cause);
    }
  }

  /** The event's values, by the entry's name for each. */
  private Map<String, JsonNode> sentValues(Fields event, StoreEntry entry) {
    if (listed != null) {
      return new LinkedHashMap<>(Maps.toMap(listed, field -> event.value("data." + field)));
    }
    if (entry.values().keySet().stream()
        .allMatch(name -> name.equals(HASH) || name.equals(GuardRow.STATEMENT))) {
      return Map.of();
    }
    Map<String, JsonNode> sent = new TreeMap<>();
    JsonNode data =
        event.data(
            field ->
                entry.values().keySet().stream()
                    .anyMatch(name -> name.regionMatches(true, 0, field, 0, field.length())));
    for (String name : entry.values().keySet()) {
      boolean ofKey =
          key != null && (key.fields().containsKey(name) || name.equals(BusinessKeyMatcher.TIME));
      JsonNode value = ofKey ? MissingNode.getInstance() : named(data, name);
      if (!ValueComparison.absent(value)) {
        sent.put(name, value);
      }
    }
    return sent;
  }

  /** The field that a column stands for: in any letter case, and {@code a_b} for {@code a.b}. */
  private static JsonNode named(JsonNode data, String name) {
    if (data.has(name)) {
      return data.path(name);
    }
    for (Map.Entry<String, JsonNode> field : data.properties()) {
      int length = field.getKey().length();
      if (!name.regionMatches(true, 0, field.getKey(), 0, length)) {
        continue;
      }
      if (name.length() == length) {
        return field.getValue();
      }
      JsonNode inner =
          "_.".indexOf(name.charAt(length)) < 0
              ? MissingNode.getInstance()
              : named(field.getValue(), name.substring(length + 1));
      if (!inner.isMissingNode()) {
        return inner;
      }
    }
    return MissingNode.getInstance();
  }

  private static @Nullable ReasonDetail differences(Map<String, JsonNode> sent, StoreEntry entry) {
    List<String> values = new ArrayList<>();
    for (Map.Entry<String, JsonNode> field : sent.entrySet()) {
      JsonNode stored = entry.values().getOrDefault(field.getKey(), MissingNode.getInstance());
      if (!ValueComparison.agree(field.getValue(), stored)) {
        Collections.addAll(
            values, field.getKey(), Json.quoted(field.getValue()), Json.quoted(stored));
      }
    }
    return values.isEmpty()
        ? null
        : ReasonDetail.of(ReasonDetail.Code.FIELDS_DIFFER, values.toArray(String[]::new));
  }

  /** It says nothing if the message was made under other settings, and so cannot be made again. */
  private Optional<Boolean> sameHash(Fields event, History history, StoreEntry entry) {
    JsonNode stored = entry.values().get(HASH);
    JsonNode statement = entry.values().get(GuardRow.STATEMENT);
    if (stored != null && statement != null) {
      return Optional.of(GuardRow.hash(statement.asText(), event).equals(stored.asText()));
    }
    if (stored == null
        || !stored.isTextual()
        || (listed != null && listed.isEmpty())
        || !history.effective().stream()
            .allMatch(one -> one.start().destination().equals(destination))) {
      return Optional.empty();
    }
    return message
        .apply(event)
        .map(
            bytes ->
                HexFormat.of()
                    .formatHex(Content.hash(Json.tree(bytes)))
                    .equals(stored.textValue()));
  }
}
