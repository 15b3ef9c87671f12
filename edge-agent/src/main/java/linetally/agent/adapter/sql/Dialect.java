package linetally.agent.adapter.sql;

/**
 * The statements for the receiver's own table, for one kind of database. {@code {table}} stands for
 * the name.
 */
enum Dialect {
  POSTGRESQL(
      """
      CREATE TABLE IF NOT EXISTS {table} (
        id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        action_id    varchar(26) NOT NULL UNIQUE,
        content_hash varchar(32) NOT NULL,
        source       text,
        event_id     text,
        type         text,
        event_time   timestamptz,
        corrects     text,
        data         jsonb,
        topic        text NOT NULL,
        received_at  timestamptz NOT NULL DEFAULT now()
      );
      """,
      "INSERT INTO {table} (action_id, content_hash, source, event_id, type, event_time, corrects,"
          + " data, topic) SELECT a, b, c, d, e, CAST(f AS timestamptz), g, CAST(h AS jsonb), i"
          + " FROM unnest(?, ?, ?, ?, ?, ?, ?, ?, ?) AS fresh (a, b, c, d, e, f, g, h, i) ON"
          + " CONFLICT (action_id) DO NOTHING RETURNING action_id",
      "SELECT 1 WHERE to_regclass(?) IS NOT NULL",
      "SELECT 1 FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum ="
          + " i.indkey[0] WHERE i.indrelid = to_regclass(?) AND i.indisunique AND i.indnkeyatts = 1"
          + " AND i.indpred IS NULL AND a.attname = 'action_id'"),

  SQL_SERVER(
      """
      CREATE TABLE {table} (
        id           bigint IDENTITY PRIMARY KEY,
        action_id    varchar(26) NOT NULL UNIQUE,
        content_hash varchar(32) NOT NULL,
        source       nvarchar(256),
        event_id     nvarchar(256),
        type         nvarchar(256),
        event_time   datetimeoffset,
        corrects     nvarchar(256),
        data         nvarchar(max),
        topic        nvarchar(max) NOT NULL,
        received_at  datetimeoffset NOT NULL DEFAULT sysdatetimeoffset()
      );
      """,
      "INSERT INTO {table} (action_id, content_hash, source, event_id, type, event_time, corrects,"
          + " data, topic) SELECT * FROM (VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)) AS fresh (a, b, c, d,"
          + " e, f, g, h, i) WHERE NOT EXISTS (SELECT 1 FROM {table} WITH (UPDLOCK, HOLDLOCK) WHERE"
          + " action_id = fresh.a)",
      "SELECT 1 WHERE OBJECT_ID(?) IS NOT NULL",
      "SELECT 1 FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND"
          + " c.index_id = i.index_id AND c.key_ordinal > 0 WHERE i.object_id = OBJECT_ID(?) AND"
          + " i.is_unique = 1 AND i.has_filter = 0 GROUP BY i.index_id HAVING COUNT(*) = 1 AND"
          + " MAX(COL_NAME(c.object_id, c.column_id)) = 'action_id'");

  final String createEvents;
  final String insert;
  final String exists;
  final String uniqueKey;

  Dialect(String createEvents, String insert, String exists, String uniqueKey) {
    this.createEvents = createEvents;
    this.insert = insert;
    this.exists = exists;
    this.uniqueKey = uniqueKey;
  }
}
