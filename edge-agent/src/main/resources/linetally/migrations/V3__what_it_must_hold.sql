-- What the ledger needs in order to notice damage. PurgeRecords fills the new table.

-- How many commits have written something. The file high-water has the same number.
ALTER TABLE ledger ADD COLUMN commits BIGINT NOT NULL DEFAULT 0;

CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '4096');

-- Kept for good. For one block of 256 keys, a bit for each event that retention has purged, and one
-- for each of those that has kept its history.
CREATE TABLE purge (
  first_key BIGINT                   NOT NULL CONSTRAINT purge_by_key PRIMARY KEY,
  purged    VARCHAR(32) FOR BIT DATA NOT NULL,
  decided   VARCHAR(32) FOR BIT DATA NOT NULL
);
