package linetally.agent.adapter.sql;

import java.util.List;
import linetally.agent.spi.ConnectionSettings;
import linetally.agent.spi.Connector;
import linetally.agent.spi.StoreSettings;

/** Databases, through JDBC. */
public final class SqlConnector implements Connector {
  @Override
  public List<Type<ConnectionSettings>> connections() {
    return List.of(
        new Type<>(
            "sql", SqlDatabase.KEYS, (block, context) -> SqlDatabase.read(context.name(), block)));
  }

  @Override
  public List<Type<StoreSettings>> stores() {
    return List.of(
        new Type<>(
            "sql",
            SqlQuery.KEYS,
            (block, context) ->
                SqlQuery.Settings.read(context.connection(block, SqlDatabase.class), block)));
  }
}
