-- What the sources need in order to show that they have missed nothing. No row is rewritten.

-- explanation is JSON: who closed the gap, and why. A gap without one is open.
ALTER TABLE gap ADD COLUMN explanation VARCHAR(8000);
ALTER TABLE gap ALTER COLUMN gap SET DATA TYPE VARCHAR(8000);

-- A file's mark holds its unfinished last row.
ALTER TABLE mark ALTER COLUMN mark SET DATA TYPE VARCHAR(32000);

-- When the block's events were recorded. An older block gets these when a balance first reads it.
ALTER TABLE summary ADD COLUMN first_recorded BIGINT;
ALTER TABLE summary ADD COLUMN last_recorded BIGINT;

CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '4096');

-- Kept for good. hash stands for a source and a record as its station wrote it, so it finds the
-- record again under any settings.
CREATE TABLE fingerprint (
  hash CHAR(16) FOR BIT DATA NOT NULL CONSTRAINT fingerprint_by_hash PRIMARY KEY,
  note VARCHAR(200)          NOT NULL
);
ALTER TABLE fingerprint LOCKSIZE TABLE;

-- A span in which a source was behind: what it recorded by its end may have been made at its start.
CREATE TABLE backlog (
  source VARCHAR(256) NOT NULL,
  ended  BIGINT       NOT NULL,
  began  BIGINT       NOT NULL,
  CONSTRAINT backlog_by_end PRIMARY KEY (source, ended)
);
