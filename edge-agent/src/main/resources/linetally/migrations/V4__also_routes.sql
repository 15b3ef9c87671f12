-- An event can have deliveries on several routes. No row is rewritten.

CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.storage.pageSize', '4096');

-- Kept for good. One row for each delivery on an also route. first_key is the event's key in
-- event_id, where its JSON is stored.
CREATE TABLE also_delivery (
  first_key BIGINT                NOT NULL,
  event_key BIGINT                NOT NULL,
  action_id CHAR(16) FOR BIT DATA NOT NULL,
  CONSTRAINT also_by_first PRIMARY KEY (first_key, event_key)
);
ALTER TABLE also_delivery LOCKSIZE TABLE;
