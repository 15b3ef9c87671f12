package linetally.agent.adapter.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreFields;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.rules.BusinessKeyMatcher;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** How to read entries from a JSON answer, and how to tell that the answer is not the whole. */
final class EntryPages {
  /** What APIs call the sign that more is to come, in lower case and without punctuation. */
  private static final Set<String> MORE =
      Set.of(
          "next",
          "nextlink",
          "odatanextlink",
          "nextpage",
          "nextpagetoken",
          "nexttoken",
          "nextcursor",
          "nexturl",
          "hasmore",
          "hasnext",
          "hasnextpage",
          "truncated");

  private static final Set<String> ENVELOPES =
      Set.of("links", "meta", "paging", "pagination", "page", "pageinfo");

  private static final int MAX_FIELDS = 200;

  private final JsonPointer entries;
  private final @Nullable JsonPointer next;
  private final @Nullable JsonPointer total;
  private final List<String> compare;
  private final List<String> key;

  /** Whether no fields are listed, so that all of an entry's are read. */
  private final boolean takesAll;

  private final Map<String, String> fields = new HashMap<>();

  /** The fields that entries have had. Many services leave out a field that is empty. */
  private final Set<String> met = ConcurrentHashMap.newKeySet();

  EntryPages(Section section, StoreFields wanted) {
    this.key = wanted.keyNames();
    this.takesAll = wanted.compare() == null;
    List<String> compare =
        Stream.of(
                requireNonNullElse(wanted.compare(), List.<String>of()),
                key,
                key.isEmpty() ? List.<String>of() : List.of(BusinessKeyMatcher.TIME))
            .flatMap(List::stream)
            .distinct()
            .toList();
    this.entries = section.find("entries").map(Setting::pointer).orElse(JsonPointer.empty());
    this.next = section.find("next").map(Setting::pointer).orElse(null);
    this.total = section.find("total").map(Setting::pointer).orElse(null);
    this.compare = compare;
    Stream<String> known = Stream.concat(Stream.of("action_id", "entry_id"), compare.stream());
    Section names =
        takesAll ? section.names("fields") : section.block("fields", known.toArray(String[]::new));
    names.keys().forEach(name -> fields.put(name, names.get(name).text()));
  }

  /** Reads a page. Only in a range can an entry have no action id: one that was made by hand. */
  List<StoreEntry> entries(JsonNode page, boolean range) {
    JsonNode items = page.at(entries);
    if (!items.isArray()) {
      throw new StoreFault(
          "the answer has no array at \"" + entries + "\"; check the store's entries setting");
    }
    if (takesAll && !range) {
      items.forEach(
          item ->
              allFields(item).keySet().stream()
                  .takeWhile(name -> met.size() < MAX_FIELDS)
                  .forEach(met::add));
      met.remove(EntryMatcher.HASH);
    }
    List<StoreEntry> all = new ArrayList<>();
    for (JsonNode item : items) {
      JsonNode actionId = field(item, "action_id");
      for (String name : key) {
        if (field(item, name).isMissingNode()) {
          throw new StoreFault(
              "an entry has no field "
                  + fields.getOrDefault(name, name)
                  + "; check the store's key and fields settings");
        }
      }
      if (!actionId.isTextual() && !range && key.isEmpty()) {
        throw new StoreFault(
            "an entry has no text in "
                + fields.getOrDefault("action_id", "action_id")
                + "; check the store's fields setting");
      }
      Map<String, JsonNode> values = allFields(item);
      if (!takesAll || range) {
        // A balance adds up one of the others.
        values
            .values()
            .removeIf(value -> !value.isNumber() && !value.asText().matches("[-\\d.]{1,40}"));
      }
      if (!range) {
        met.forEach(name -> values.putIfAbsent(name, NullNode.getInstance()));
      }
      if (item.has(EntryMatcher.HASH)) {
        values.put(EntryMatcher.HASH, item.path(EntryMatcher.HASH));
      }
      compare.forEach(name -> values.put(name, field(item, name)));
      // A curve takes many times as much memory as a tree.
      values.replaceAll(
          (name, value) ->
              value.isContainerNode() ? new POJONode(new RawValue(Json.text(value))) : value);
      JsonNode entryId = field(item, "entry_id");
      all.add(
          new StoreEntry(
              actionId.asText(""),
              entryId.isMissingNode() || entryId.isNull() ? null : Json.text(entryId),
              values));
    }
    return all;
  }

  /** An entry that is the event as it was sent has its fields in {@code data}. */
  private Map<String, JsonNode> allFields(JsonNode item) {
    Map<String, JsonNode> values = new HashMap<>();
    JsonNode data = item.path("data").isObject() ? item.path("data") : item;
    data.properties().forEach(field -> values.put(field.getKey(), field.getValue()));
    values.keySet().removeAll(fields.values());
    fields.keySet().forEach(name -> values.put(name, field(item, name)));
    values.keySet().removeAll(Set.of("action_id", "entry_id"));
    return values;
  }

  private JsonNode field(JsonNode item, String name) {
    String path = fields.getOrDefault(name, name);
    return item.has(path) ? item.path(path) : Fields.at(item, path);
  }

  /** The link to the next page, if there is one. */
  Optional<String> next(JsonNode page) {
    if (next != null) {
      return Optional.of(page.at(next)).filter(EntryPages::says).map(JsonNode::asText);
    }
    if (hintsAtMore(page)) {
      throw new StoreFault(
          "the answer says that it has more pages; set the store's next to the JSON pointer of"
              + " their link");
    }
    return Optional.empty();
  }

  private static boolean hintsAtMore(JsonNode page) {
    return page.properties().stream()
        .anyMatch(
            field -> {
              String name =
                  CharMatcher.inRange('a', 'z').retainFrom(Ascii.toLowerCase(field.getKey()));
              return (MORE.contains(name) && says(field.getValue()))
                  || (ENVELOPES.contains(name) && hintsAtMore(field.getValue()));
            });
  }

  private static boolean says(JsonNode value) {
    return value.isContainerNode()
        ? !value.isEmpty()
        : !value.isNull() && !Set.of("", "false", "0").contains(value.asText());
  }

  /** For the last page: refuses a number of entries that is not the total which it gives. */
  IntConsumer totalCheck(JsonNode page) {
    JsonNode given = total == null ? null : page.at(total);
    return read -> {
      if (given != null && given.asLong(-1) != read) {
        throw new StoreFault(
            "the answer was cut short: it has %d entries, and gives %s as their total"
                .formatted(read, Json.quoted(given)));
      }
    };
  }
}
