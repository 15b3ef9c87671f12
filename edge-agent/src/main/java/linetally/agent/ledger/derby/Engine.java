package linetally.agent.ledger.derby;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;
import linetally.agent.ledger.LedgerFault;
import org.apache.derby.iapi.services.monitor.Monitor;
import org.apache.derby.jdbc.EmbeddedDataSource;
import org.flywaydb.core.Flyway;
import org.slf4j.LoggerFactory;

/** Starts, migrates and stops embedded Derby. */
final class Engine {
  private Engine() {}

  /** Derby reads these once, when it loads. System properties win over any derby.properties. */
  static void prepare(Path data) {
    if (!System.getProperty("derby.system.durability", "").isEmpty()) {
      throw new LedgerFault(
          "derby.system.durability is set, which stops Derby from syncing to disk. Remove it from"
              + " the Java options.");
    }
    System.setProperty("derby.system.durability", "");
    System.setProperty("derby.stream.error.file", data.resolve("derby.log").toString());
    // It starts afresh once it is large, so that years of restarts cannot fill the disk.
    System.setProperty(
        "derby.infolog.append",
        Boolean.toString(data.resolve("derby.log").toFile().length() < 1024 * 1024));
    // Action ids hit the index's pages at random. Caching more of them costs more in garbage
    // collection than it saves in reads.
    System.setProperty("derby.storage.pageCacheSize", "600");
    System.setProperty("derby.storage.logBufferSize", "262144");
    System.setProperty("derby.storage.logSwitchInterval", "16777216");
    // Every query names its index, so statistics are of no use, and their daemon would take locks.
    System.setProperty("derby.storage.indexStats.auto", "false");
    System.setProperty("derby.language.stalePlanCheckInterval", "1000000000");
  }

  static EmbeddedDataSource source(Path database) {
    EmbeddedDataSource source = new EmbeddedDataSource();
    source.setDatabaseName(database.toString());
    return source;
  }

  static void migrate(Path database, Consumer<String> onStep) {
    Flyway.configure()
        .dataSource(source(database))
        .locations("classpath:linetally/migrations")
        .table("migration")
        .callbacks(new PurgeRecords(), new MigrationProgress(onStep))
        .load()
        .migrate();
  }

  static void shutDown(Path database) {
    EmbeddedDataSource source = source(database);
    source.setShutdownDatabase("shutdown");
    try {
      source.getConnection().close();
    } catch (SQLException e) {
      // Derby reports a clean shutdown as the exception 08006.
      if (!"08006".equals(e.getSQLState())) {
        forget(database);
        LoggerFactory.getLogger(Engine.class)
            .warn(
                "The ledger did not close cleanly, and will recover at the next start: {}",
                e.getMessage());
      }
    }
  }

  /** A database that has met a damaged page takes no connection, not even to shut it down. */
  private static void forget(Path database) {
    Object service =
        Monitor.getMonitor() == null
            ? null
            : Monitor.findService("org.apache.derby.database.Database", database.toString());
    if (service != null) {
      Monitor.getMonitor().shutdown(service);
    }
  }
}
