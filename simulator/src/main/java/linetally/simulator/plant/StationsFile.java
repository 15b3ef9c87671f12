package linetally.simulator.plant;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A site's own stations, and what its PLC takes from the agent. docs/simulator.md has the file's
 * form.
 *
 * @param types for each structure, its members and their types
 */
public record StationsFile(
    @Nullable String timeZone,
    @Nullable Map<String, Map<String, String>> types,
    @Nullable List<StationSpec> stations,
    @Nullable List<TargetSpec> targets) {
  private static final int MAX_BYTES = 1024 * 1024;
  private static final int MAX_STATIONS = 200;

  /** A tag. In the file it may be its node id alone. */
  record TagSpec(
      @JsonProperty(required = true) String node, @Nullable String type, @Nullable JsonNode value) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static TagSpec of(String node) {
      return new TagSpec(node, null, null);
    }
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
  @JsonSubTypes({
    @JsonSubTypes.Type(value = Handshake.class, name = "handshake"),
    @JsonSubTypes.Type(value = Counter.class, name = "counter"),
    @JsonSubTypes.Type(value = State.class, name = "state"),
    @JsonSubTypes.Type(value = ResultFiles.class, name = "files"),
    @JsonSubTypes.Type(value = Device.class, name = "mqtt")
  })
  sealed interface StationSpec {
    String name();

    /** A counter of the parts that it has made, which is never reset. */
    @Nullable TagSpec total();
  }

  record Handshake(
      @JsonProperty(required = true) String name,
      @Nullable TagSpec total,
      @Nullable TagSpec sequence,
      @Nullable TagSpec request,
      @Nullable TagSpec ack,
      boolean reset,
      @Nullable TagSpec time,
      @Nullable TagSpec epoch,
      @Nullable TagSpec heartbeat,
      @Nullable List<TagSpec> fields)
      implements StationSpec {}

  record Counter(
      @JsonProperty(required = true) String name,
      @Nullable TagSpec total,
      @JsonProperty(required = true) TagSpec node,
      long modulus,
      @Nullable List<String> resets,
      @Nullable List<TagSpec> fields)
      implements StationSpec {}

  record State(
      @JsonProperty(required = true) String name,
      @Nullable TagSpec total,
      @JsonProperty(required = true) TagSpec node,
      @Nullable List<TagSpec> fields)
      implements StationSpec {}

  record ResultFiles(
      @JsonProperty(required = true) String name,
      @Nullable TagSpec total,
      @JsonProperty(required = true) String path,
      @JsonProperty(required = true) String file,
      @Nullable String header,
      @JsonProperty(required = true) String text)
      implements StationSpec {}

  record Device(
      @JsonProperty(required = true) String name,
      @Nullable TagSpec total,
      @JsonProperty(required = true) String topic,
      @JsonProperty(required = true) String text)
      implements StationSpec {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
  @JsonSubTypes({
    @JsonSubTypes.Type(value = Method.class, name = "method"),
    @JsonSubTypes.Type(value = TagBlock.class, name = "tags")
  })
  sealed interface TargetSpec {}

  record Method(
      @JsonProperty(required = true) String object,
      @JsonProperty(required = true) String method,
      @JsonProperty(required = true) Map<String, String> arguments,
      @Nullable String lookup)
      implements TargetSpec {}

  record TagBlock(
      @JsonProperty(required = true) TagSpec trigger,
      @JsonProperty(required = true) TagSpec echo,
      @JsonProperty(required = true) List<TagSpec> fields,
      @Nullable String ring)
      implements TargetSpec {}

  /** Reads it. A relative path in it starts at the file's folder. */
  public static StationsFile read(Path file) throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file) || Files.size(file) > MAX_BYTES) {
      throw new IOException(file + " is not a file of at most 1 MiB that this user can read.");
    }
    YAMLMapper mapper =
        YAMLMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_VALUES)
            .enable(
                DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY,
                DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.SET, Nulls.FAIL))
            .build();
    try (Reader text = new UnicodeReader(Files.newInputStream(file))) {
      StationsFile read = mapper.readValue(text, StationsFile.class);
      if (read == null
          || read.allStations().size() > MAX_STATIONS
          || (read.stations == null && read.targets == null)) {
        throw new IOException(file + " must have 1 to 200 stations, or targets.");
      }
      return new StationsFile(
          read.timeZone,
          read.types,
          read.allStations().stream()
              .map(
                  one ->
                      one instanceof ResultFiles files
                          ? new ResultFiles(
                              files.name,
                              files.total,
                              file.toAbsolutePath().resolveSibling(files.path).toString(),
                              files.file,
                              files.header,
                              files.text)
                          : one)
              .toList(),
          read.targets);
    } catch (JsonProcessingException e) {
      String cause =
          e instanceof UnrecognizedPropertyException unknown
              ? "unknown key %s. The keys here are %s"
                  .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds())
              : e instanceof InvalidTypeIdException
                  ? "a station's type is handshake, counter, state, files or mqtt, and a target's"
                      + " is method or tags"
                  : e.getOriginalMessage()
                      .replaceFirst(
                          "Missing required creator property '([\\w-]+)'.*", "it needs the key $1")
                      .replaceAll("`?[\\w.]*\\$(\\w+)`?", "$1");
      throw new IOException(
          "%s:%d: %s."
              .formatted(
                  file,
                  e.getLocation() == null ? 1 : Math.max(1, e.getLocation().getLineNr()),
                  cause),
          e);
    }
  }

  List<StationSpec> allStations() {
    return requireNonNullElse(stations, List.of());
  }

  List<TargetSpec> allTargets() {
    return requireNonNullElse(targets, List.of());
  }
}
