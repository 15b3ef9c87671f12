package linetally.agent.config;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import linetally.agent.settings.Section;
import linetally.agent.spi.Connector;

/** Finds a block's {@code type} among the connectors. */
public record AdapterTypes(List<Connector> connectors) {
  /**
   * Finds it, and refuses any key that it does not have.
   *
   * @param kind which of a connector's types it may be
   * @param commonKeys those that every block of its kind may have
   */
  <T> Connector.Type<T> of(
      Section block, Function<Connector, List<Connector.Type<T>>> kind, String... commonKeys) {
    Map<String, Connector.Type<T>> types =
        Maps.uniqueIndex(
            connectors.stream().map(kind).flatMap(List::stream).iterator(), Connector.Type::name);
    Connector.Type<T> type =
        requireNonNull(types.get(block.get("type").oneOf(types.keySet().toArray(String[]::new))));
    block.allow(Stream.concat(Stream.of(commonKeys), type.keys().stream()).toArray(String[]::new));
    return type;
  }
}
