-- What balances have found, and who has signed them. No row is rewritten.

CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '4096');

-- Append-only, and kept for good: a period's signatures, and each change that was noticed after one.
-- revision is JSON.
CREATE TABLE revision (
  period   VARCHAR(64)   NOT NULL,
  number   INT           NOT NULL,
  revision VARCHAR(8000) NOT NULL,
  CONSTRAINT revision_by_period PRIMARY KEY (period, number)
);

-- The differences that the last balances found in the stores, as JSON.
CREATE TABLE finding (
  finding VARCHAR(2000) NOT NULL
);
