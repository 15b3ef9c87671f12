package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/**
 * A structure that holds a date and a time of day, and nothing else: Siemens' DTL, Beckhoff's
 * TIMESTRUCT, and their kin. It is known by its members' names.
 */
final class TimeStructure {

  private static final Map<String, ChronoField> PARTS =
      ImmutableMap.<String, ChronoField>builder()
          .put("year", ChronoField.YEAR)
          .put("month", ChronoField.MONTH_OF_YEAR)
          .put("day", ChronoField.DAY_OF_MONTH)
          .put("hour", ChronoField.HOUR_OF_DAY)
          .put("minute", ChronoField.MINUTE_OF_HOUR)
          .put("second", ChronoField.SECOND_OF_MINUTE)
          .put("millisecond", ChronoField.MILLI_OF_SECOND)
          .put("millisec", ChronoField.MILLI_OF_SECOND)
          .put("microsecond", ChronoField.MICRO_OF_SECOND)
          .put("microsec", ChronoField.MICRO_OF_SECOND)
          .put("nanosecond", ChronoField.NANO_OF_SECOND)
          .put("weekday", ChronoField.DAY_OF_WEEK)
          .put("dayofweek", ChronoField.DAY_OF_WEEK)
          .put("wday", ChronoField.DAY_OF_WEEK)
          .buildOrThrow();

  private static final List<ChronoField> NEEDED =
      List.of(
          ChronoField.YEAR,
          ChronoField.MONTH_OF_YEAR,
          ChronoField.DAY_OF_MONTH,
          ChronoField.HOUR_OF_DAY,
          ChronoField.MINUTE_OF_HOUR,
          ChronoField.SECOND_OF_MINUTE);

  private TimeStructure() {}

  /** Beckhoff puts a w in front, as in wDay and wMilliseconds. */
  private static @Nullable ChronoField part(Object member) {
    return PARTS.get(
        Ascii.toLowerCase(member.toString().replaceFirst("^w(?=[A-Z])", ""))
            .replaceFirst("s$", ""));
  }

  static boolean fits(Collection<?> members) {
    if (members.size() < NEEDED.size() || members.size() > NEEDED.size() + 3) {
      return false;
    }
    Set<@Nullable ChronoField> parts =
        members.stream().map(TimeStructure::part).collect(Collectors.toCollection(HashSet::new));
    return parts.size() == members.size() && !parts.contains(null) && parts.containsAll(NEEDED);
  }

  /** The time, unless it is another structure, or holds no valid date. */
  static Optional<LocalDateTime> read(Map<?, ?> members) {
    if (!fits(members.keySet()) || !members.values().stream().allMatch(Number.class::isInstance)) {
      return Optional.empty();
    }
    Map<ChronoField, Integer> values = new EnumMap<>(ChronoField.class);
    members.forEach(
        (name, value) -> values.put(requireNonNull(part(name)), ((Number) value).intValue()));
    ToIntFunction<ChronoField> of = field -> values.getOrDefault(field, 0);
    try {
      return Optional.of(
          LocalDateTime.of(
                  of.applyAsInt(ChronoField.YEAR),
                  of.applyAsInt(ChronoField.MONTH_OF_YEAR),
                  of.applyAsInt(ChronoField.DAY_OF_MONTH),
                  of.applyAsInt(ChronoField.HOUR_OF_DAY),
                  of.applyAsInt(ChronoField.MINUTE_OF_HOUR),
                  of.applyAsInt(ChronoField.SECOND_OF_MINUTE))
              .plusNanos(
                  of.applyAsInt(ChronoField.MILLI_OF_SECOND) * 1_000_000L
                      + of.applyAsInt(ChronoField.MICRO_OF_SECOND) * 1_000L
                      + of.applyAsInt(ChronoField.NANO_OF_SECOND)));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /**
   * The members for a time.
   *
   * @param zone the PLC's, for a text that has an offset
   */
  static ObjectNode write(Collection<String> members, String text, ZoneId zone) {
    TemporalAccessor parsed =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(text, OffsetDateTime::from, LocalDateTime::from);
    LocalDateTime time =
        parsed instanceof OffsetDateTime exact
            ? exact.atZoneSameInstant(zone).toLocalDateTime()
            : LocalDateTime.from(parsed);
    boolean hasMillis =
        members.stream().anyMatch(name -> part(name) == ChronoField.MILLI_OF_SECOND);
    ObjectNode values = Json.object();
    for (String name : members) {
      ChronoField field = requireNonNull(part(name));
      int value = time.get(field);
      // Sunday is 1 in a DTL, and 0 in the others.
      values.put(
          name,
          field == ChronoField.DAY_OF_WEEK
              ? value % 7 + (name.equalsIgnoreCase("weekday") ? 1 : 0)
              : field == ChronoField.MICRO_OF_SECOND && hasMillis ? value % 1_000 : value);
    }
    return values;
  }
}
