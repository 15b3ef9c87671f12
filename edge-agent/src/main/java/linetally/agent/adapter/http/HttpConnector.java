package linetally.agent.adapter.http;

import java.util.List;
import linetally.agent.spi.ConnectionSettings;
import linetally.agent.spi.Connector;
import linetally.agent.spi.StoreSettings;

/** Web services that answer in JSON. */
public final class HttpConnector implements Connector {
  @Override
  public List<Type<ConnectionSettings>> connections() {
    return List.of(
        new Type<>(
            "http", HttpService.KEYS, (block, context) -> HttpService.read(context.name(), block)));
  }

  @Override
  public List<Type<StoreSettings>> stores() {
    return List.of(
        new Type<>(
            "http",
            HttpQuery.KEYS,
            (block, context) ->
                HttpLookupSettings.read(context.connection(block, HttpService.class), block)));
  }
}
