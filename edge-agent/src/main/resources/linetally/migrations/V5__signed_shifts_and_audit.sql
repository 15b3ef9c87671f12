-- What balances have found, who has signed them, and the audit trail. No row is rewritten.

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

-- The audit trail. Append-only, and kept for good. line is the JSON that is exported.
CREATE TABLE audit (
  number BIGINT         NOT NULL CONSTRAINT audit_by_number PRIMARY KEY,
  line   VARCHAR(32000) NOT NULL
);

-- The settings of the last start, by their dotted keys and with no secret.
CREATE TABLE configuration (
  name    VARCHAR(1000) NOT NULL,
  setting VARCHAR(200)  NOT NULL
);
