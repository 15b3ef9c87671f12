package linetally.agent.source.record;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Placeholders;
import linetally.agent.rules.Reason;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;

/** How the values of a PLC's tags become events: which are kept and reshaped, and any own id. */
public final class TagMapping {
  public static final List<String> KEYS =
      Stream.concat(RecordSteps.KEYS.stream(), Numbers.KEYS.stream()).toList();

  private final RecordSteps steps;
  private final List<String> fields;
  private final Numbers numbers;
  private final @Nullable Placeholders id;

  /**
   * Reads it.
   *
   * @param fields those that the source's records have
   */
  public TagMapping(Section section, List<String> fields) {
    this.fields = fields;
    steps = RecordSteps.read(section);
    numbers = new Numbers(section);
    id = section.find("id").map(RecordFields::idTemplate).orElse(null);
    List<String> plain = fields.stream().map(RecordMapping::columnName).toList();
    for (String name : id == null || steps.transform() != null ? List.<String>of() : id.names()) {
      if (!plain.contains(RecordMapping.columnName(name))
          && !fields.contains(name.replaceFirst("\\..*", ""))) {
        throw section
            .get("id")
            .wrong(
                "names %s, which is not among the source's fields%s"
                    .formatted(name, Section.didYouMean(name, fields)));
      }
    }
  }

  /** Whether the settings alone show that no event has a field of this name. */
  public boolean neverGives(String field) {
    return steps.transform() == null ? !fields.contains(field) : steps.neverGives(field);
  }

  /** The id that the settings give a part, if they give it any. */
  public Optional<String> ownId(ObjectNode data) {
    return id == null
        ? Optional.empty()
        : Optional.of(apply(SourceRecord.of("", null, data)).get(0))
            .filter(SourceRecord::hasOwnId)
            .map(SourceRecord::id);
  }

  /**
   * The source records of one reading: at least one. What is in doubt is held, and never skipped.
   *
   * @param record has an id that no other reading has
   */
  public List<SourceRecord> apply(SourceRecord record) {
    if (record.isUnreadable() || !(record.data() instanceof ObjectNode data)) {
      return List.of(record);
    }
    TransformResult shaped = steps.apply(data, "", Map.of());
    boolean skipped = shaped.skipped() && record.reservation() != Reason.AMBIGUOUS;
    List<SourceRecord> records = new ArrayList<>();
    try {
      if (shaped.results().isEmpty()) {
        throw BadEvent.malformed(shaped.fault());
      }
      for (ObjectNode result : shaped.results()) {
        ObjectNode converted =
            numbers.convert(result, numbers.learn(DecimalMarks.NONE, result), false);
        records.add(
            id == null
                ? record.reshaped(
                    record.id() + (records.isEmpty() ? "" : "#" + (records.size() + 1)),
                    converted,
                    record.role())
                : record.reshaped(
                    id.fill(new RecordFields(converted, null, Map.of())::idPart),
                    converted,
                    SourceRecord.Role.NEW_PART));
      }
    } catch (BadEvent e) {
      // A clock that stands still can give two parts one id, and each needs a case of its own.
      records =
          List.of(
              SourceRecord.unreadable(
                  record.id() + "\n" + UUID.randomUUID(),
                  data.toString(),
                  "Record " + record.id() + ": " + e.getMessage()));
    }
    return (skipped ? List.of(records.get(0).skipped(null)) : records)
        .stream().map(one -> one.after(shaped.asked())).toList();
  }
}
