-- Times are epoch milliseconds, because Derby's TIMESTAMP has no zone.

-- A table with a BLOB would get 32 KiB pages, and Derby's cache counts pages, whatever their size.
CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '4096');

-- place is JSON: where the ledger last ran, or empty before its first run.
CREATE TABLE ledger (
  site   VARCHAR(128)  NOT NULL,
  place  VARCHAR(8000) NOT NULL,
  starts BIGINT        NOT NULL
);

-- progress is JSON: the route's cursors, counts and open incidents.
CREATE TABLE route (
  route    INT            NOT NULL PRIMARY KEY,
  name     VARCHAR(128)   NOT NULL UNIQUE,
  commits  BIGINT         NOT NULL,
  -- Blocks before this position have had their history rows merged.
  merged   BIGINT         NOT NULL DEFAULT 0,
  progress VARCHAR(32000) NOT NULL
);

-- Kept for good. event_key is the route in the high 16 bits and the event's position in the rest.
CREATE TABLE event_id (
  action_id    CHAR(16) FOR BIT DATA NOT NULL CONSTRAINT event_by_action_id PRIMARY KEY,
  content_hash CHAR(16) FOR BIT DATA NOT NULL,
  event_key    BIGINT                NOT NULL
);

-- It has one writer, so a lock for each row would only cost time.
ALTER TABLE event_id LOCKSIZE TABLE;

-- Derby syncs a table's file each time that it grows by eight pages, and this one grows fastest.
CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '16384');

-- Written once, and deleted by retention: Derby reuses a page only when all its rows are gone. A row
-- has some events of one block of 256 keys, in the form that EventRows gives. clock is the route's
-- running time as last committed, so it never falls from key to key.
CREATE TABLE event (
  last_key BIGINT     NOT NULL CONSTRAINT event_by_key PRIMARY KEY,
  clock    BIGINT     NOT NULL,
  events   BLOB(260K) NOT NULL
);

CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '4096');

-- One row for each full block of 256 keys: the span of its events' times, and a Bloom filter of
-- their ids and values, in Guava's form. An empty filter matches everything.
CREATE TABLE summary (
  first_key BIGINT                      NOT NULL CONSTRAINT summary_by_key PRIMARY KEY,
  earliest  BIGINT                      NOT NULL,
  latest    BIGINT                      NOT NULL,
  words     VARCHAR(32000) FOR BIT DATA NOT NULL
);

-- How many events retention has purged, by the quarter of an hour of their times.
CREATE TABLE purged (
  route   INT    NOT NULL,
  quarter BIGINT NOT NULL,
  events  BIGINT NOT NULL,
  CONSTRAINT purged_by_time PRIMARY KEY (route, quarter)
);

-- A row holds what one commit noted about events of one block of 256 keys, as deflated JSON. Many
-- small rows of a block are later merged into one. Only retention removes a note.
CREATE TABLE history (
  first_key BIGINT    NOT NULL,
  last_key  BIGINT    NOT NULL,
  commit_no BIGINT    NOT NULL,
  notes     BLOB(16M) NOT NULL,
  CONSTRAINT history_by_key PRIMARY KEY (first_key, last_key, commit_no)
);

-- Cases, and events that wait or are watched. due is in the route's running time.
-- reason and incident are empty unless the event is a case.
CREATE TABLE listing (
  event_key BIGINT       NOT NULL CONSTRAINT listing_by_key PRIMARY KEY,
  route     INT          NOT NULL,
  settled   BOOLEAN      NOT NULL,
  reason    VARCHAR(32)  NOT NULL,
  incident  VARCHAR(256) NOT NULL,
  due       BIGINT       NOT NULL
);
CREATE INDEX listing_by_due ON listing (route, due, event_key);

CREATE TABLE correction (
  corrected  CHAR(16) FOR BIT DATA NOT NULL,
  correcting CHAR(16) FOR BIT DATA NOT NULL,
  CONSTRAINT correction_by_corrected PRIMARY KEY (corrected, correcting)
);

-- For stores with no action id. earlier has the hashes of the entries that were there before the send.
CREATE TABLE business_key (
  event_key BIGINT                NOT NULL PRIMARY KEY,
  action_id CHAR(16) FOR BIT DATA NOT NULL,
  key_hash  CHAR(16) FOR BIT DATA NOT NULL,
  earlier   VARCHAR(32000)        NOT NULL
);
CREATE INDEX business_key_by_key ON business_key (key_hash, event_key DESC);

-- One entry confirms only one event. entry is a hash of its id and its key.
CREATE TABLE claim (
  entry     CHAR(16) FOR BIT DATA NOT NULL CONSTRAINT claim_by_entry PRIMARY KEY,
  action_id CHAR(16) FOR BIT DATA NOT NULL
);

CREATE TABLE api_user (
  name       VARCHAR(128) NOT NULL PRIMARY KEY,
  user_role  VARCHAR(16)  NOT NULL,
  token_hash CHAR(64)     NOT NULL,
  -- bcrypt, or empty for a user who cannot sign in to the console
  password   VARCHAR(128) NOT NULL,
  added_at   BIGINT       NOT NULL
);

-- state is JSON: the source's cursor, counts and open incidents.
CREATE TABLE source (
  name  VARCHAR(256)   NOT NULL PRIMARY KEY,
  state VARCHAR(32000) NOT NULL
);

-- A key may take up only half a page, and those below can be long.
CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '8192');

-- How far a source has read each of many things, such as files.
CREATE TABLE mark (
  source VARCHAR(256)  NOT NULL,
  name   VARCHAR(1024) NOT NULL,
  mark   VARCHAR(256)  NOT NULL,
  CONSTRAINT mark_by_name PRIMARY KEY (source, name)
);

-- What a source knows that it has missed. Append-only. gap is JSON.
CREATE TABLE gap (
  source VARCHAR(256)  NOT NULL,
  number BIGINT        NOT NULL,
  gap    VARCHAR(2000) NOT NULL,
  CONSTRAINT gap_by_number PRIMARY KEY (source, number)
);
