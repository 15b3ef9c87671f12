-- No table changes. A route's progress may name its guard table, and histories have causes that
-- format 5 cannot read.

-- Format 5 wrote -2 for a case that is due at the next start.
UPDATE listing SET due = 1 WHERE due = -2;
