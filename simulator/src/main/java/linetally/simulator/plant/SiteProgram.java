package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import linetally.simulator.plant.StationsFile.TagSpec;
import org.eclipse.milo.opcua.stack.core.UaRuntimeException;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a PLC's stations and tag blocks from a stations file. */
final class SiteProgram {
  final List<Station> stations = new ArrayList<>();
  final List<TagBlock> blocks = new ArrayList<>();

  /** By the name of their station or block. */
  final Map<String, List<Tag>> tags = new LinkedHashMap<>();

  private final Plc plc;
  private String owner = "";

  /**
   * Makes them.
   *
   * @throws IllegalArgumentException with what is wrong in the file
   */
  SiteProgram(Plc plc, StationsFile file) throws IOException {
    this.plc = plc;
    try {
      for (StationsFile.StationSpec spec : file.allStations()) {
        owner = spec.name();
        TagSpec total = spec.total();
        stations.add(
            station(
                new Station.Place(
                    plc,
                    spec.name(),
                    stations.size() + 1,
                    total == null ? null : integer(total, "UInt32")),
                spec));
      }
      for (StationsFile.TargetSpec spec : file.allTargets()) {
        owner = "targets";
        if (spec instanceof StationsFile.TagBlock block) {
          Tag ring =
              block.ring() == null
                  ? null
                  : tag(new TagSpec(block.ring(), null, null), "String[]", "");
          Optional.ofNullable(ring)
              .ifPresent(
                  one ->
                      plc.set(
                          one.name(),
                          Collections.nCopies(TagBlock.RING, "").toArray(new String[0])));
          blocks.add(
              new TagBlock(
                  integer(block.trigger(), "UInt16"),
                  integer(block.echo(), "UInt16"),
                  fields(block.fields()),
                  ring));
        } else if (spec instanceof StationsFile.Method method) {
          Stream.of(method.object(), method.method(), method.lookup())
              .filter(Objects::nonNull)
              .forEach(SiteProgram::checkId);
          method
              .arguments()
              .values()
              .forEach(type -> plc.types().value(type, MissingNode.getInstance()));
        }
      }
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new IllegalArgumentException(owner + ": " + e.getMessage(), e);
    }
  }

  private Station station(Station.Place place, StationsFile.StationSpec spec) throws IOException {
    if (spec instanceof StationsFile.Handshake handshake) {
      return new HandshakeStation(place, handshake(handshake));
    }
    if (spec instanceof StationsFile.Counter counter) {
      List<LocalTime> resets =
          requireNonNullElse(counter.resets(), List.<String>of()).stream()
              .map(
                  time ->
                      LocalTime.parse(time, DateTimeFormatter.ofPattern("H:mm[:ss]", Locale.ROOT)))
              .toList();
      return new CounterStation(
          place,
          integer(counter.node(), "Int32"),
          counter.modulus(),
          resets,
          fields(counter.fields()));
    }
    if (spec instanceof StationsFile.State state) {
      return new StateStation(
          place,
          Stream.concat(
                  fields(state.fields()).stream(), Stream.of(tag(state.node(), "Int16", "{1|2}")))
              .toList());
    }
    return spec instanceof StationsFile.ResultFiles files
        ? new FileStation(place, files)
        : new DeviceStation(place, (StationsFile.Device) spec);
  }

  private HandshakeStation.Tags handshake(StationsFile.Handshake spec) {
    if ((spec.sequence() == null) == (spec.request() == null)
        || (spec.reset() && (spec.ack() != null || spec.request() == null))) {
      throw new IllegalArgumentException(
          "a handshake has either sequence or request, and reset goes with request, in place of"
              + " ack");
    }
    Tag trigger =
        spec.request() != null
            ? tag(spec.request(), "Boolean", "")
            : integer(requireNonNull(spec.sequence()), "UInt16");
    List<Tag> fields = new ArrayList<>(fields(spec.fields()));
    if (spec.time() != null) {
      fields.add(
          tag(
              spec.time(),
              "DateTime",
              String.valueOf(spec.time().type()).matches("(?i)U?Int64") ? "{millis}" : "{time}"));
    }
    if (spec.heartbeat() != null) {
      tag(spec.heartbeat(), "Boolean", "");
    }
    return new HandshakeStation.Tags(
        trigger,
        spec.ack() == null ? null : tag(spec.ack(), trigger.type(), ""),
        spec.reset(),
        spec.epoch() == null ? null : integer(spec.epoch(), "UInt32"),
        fields);
  }

  private List<Tag> fields(@Nullable List<TagSpec> specs) {
    return requireNonNullElse(specs, List.<TagSpec>of()).stream()
        .map(
            spec ->
                tag(
                    spec,
                    "String",
                    spec.type() == null || spec.type().equalsIgnoreCase("String")
                        ? "{serial}"
                        : ""))
        .toList();
  }

  private Tag integer(TagSpec spec, String usualType) {
    Tag tag = tag(spec, usualType, "");
    tag.limit();
    return tag;
  }

  private Tag tag(TagSpec spec, String usualType, String usualValue) {
    checkId(spec.node());
    JsonNode value =
        spec.value() != null && !spec.value().isNull()
            ? spec.value()
            : usualValue.isEmpty() ? MissingNode.getInstance() : TextNode.valueOf(usualValue);
    Tag tag = new Tag(plc, spec.node(), requireNonNullElse(spec.type(), usualType), value);
    Optional<Tag> shared =
        tags.values().stream()
            .flatMap(List::stream)
            .filter(other -> other.name().equals(tag.name()))
            .findFirst();
    if (shared.isPresent() && !shared.get().type().equals(tag.type())) {
      throw new IllegalArgumentException(tag.name() + " stands twice, with different types");
    }
    LongStream.range(0, 20)
        .forEach(number -> tag.valueFor(new Part(1, number, ZonedDateTime.now(plc.zone()))));
    tag.clear();
    if (shared.isEmpty()) {
      tags.computeIfAbsent(owner, name -> new ArrayList<>()).add(tag);
    }
    return tag;
  }

  private static void checkId(String id) {
    try {
      if (id.matches("nsu=[^;]+;[isgb]=.+") && ExpandedNodeId.parse(id).isAbsolute()) {
        return;
      }
    } catch (UaRuntimeException e) {
      LoggerFactory.getLogger(SiteProgram.class).debug("Not a node id", e);
    }
    throw new IllegalArgumentException(
        id + " is no node id with its namespace's URI, such as nsu=urn:plc;s=Tag");
  }
}
