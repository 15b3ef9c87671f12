package linetally.simulator.plant;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tags through which a PLC takes events, and puts them into the store.
 *
 * @param ring has the last action ids, if there is one
 */
record TagBlock(Tag trigger, Tag echo, List<Tag> fields, @Nullable Tag ring) {
  static final int RING = 32;

  /** One cycle. Returns the event that it has taken, if any. */
  Optional<Write> cycle() {
    if (trigger.number() == echo.number()) {
      return Optional.empty();
    }
    ObjectNode values = Jsons.object();
    fields.forEach(
        field ->
            values.set(
                field.name().replaceAll("\"$", "").replaceFirst(".*[.=\"]", ""), field.json()));
    Write write = Write.ofValues("tags", values);
    if (ring != null) {
      Plc plc = ring.plc();
      plc.set(
          ring.name(),
          Stream.concat(Stream.of(write.actionId()), Stream.of((String[]) plc.get(ring.name())))
              .limit(RING)
              .toArray(String[]::new));
    }
    echo.set(trigger.number());
    return Optional.of(write);
  }
}
