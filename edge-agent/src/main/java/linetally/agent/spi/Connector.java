package linetally.agent.spi;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.function.BiFunction;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;

/**
 * The adapters of one protocol. Each type reads its block of the configuration into a plain record,
 * which opens nothing. That record says what the adapter can do, and makes it.
 */
public interface Connector {
  /**
   * One value of a block's {@code type}.
   *
   * @param keys those of its own, beside the ones that all blocks of its kind have
   */
  record Type<T>(String name, List<String> keys, BiFunction<Section, Context, T> reader) {
    public T read(Section block, Context context) {
      return reader.apply(block, context);
    }
  }

  /**
   * What a block can refer to.
   *
   * @param name of the connection or the source
   * @param data the agent's data folder
   * @param zone the plant's
   */
  record Context(
      String name, String site, String agent, Path data, ZoneId zone, Connections connections) {
    /** The connection that the block names. */
    public <T> T connection(Section block, Class<T> kind) {
      return connections.named(block.get("connection"), kind, "type " + block.get("type").text());
    }

    public Context named(String other) {
      return new Context(other, site, agent, data, zone, connections);
    }
  }

  /** The configuration's connections. */
  interface Connections {
    /** The one that a setting names. It is refused if it is not of the kind that the use needs. */
    <T> T named(Setting setting, Class<T> kind, String use);
  }

  default List<Type<ConnectionSettings>> connections() {
    return List.of();
  }

  default List<Type<SourceSettings>> sources() {
    return List.of();
  }

  default List<Type<TargetSettings>> targets() {
    return List.of();
  }

  default List<Type<StoreSettings>> stores() {
    return List.of();
  }
}
