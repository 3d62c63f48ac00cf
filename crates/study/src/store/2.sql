-- Format 2 of study.db. `upgrade.rs` fills the new columns from what format 1 held, in the same transaction.

-- One row.
CREATE TABLE study (
    id             TEXT NOT NULL,    -- models name it; a backup keeps it
    people_changed INTEGER NOT NULL, -- counts erasures, corrected ids, and visits that were moved or voided
    edits          INTEGER NOT NULL, -- counts changes to anything but answers
    backup_date    TEXT              -- in a backup, until it is served
) STRICT;

ALTER TABLE participants ADD COLUMN last_instance INTEGER NOT NULL DEFAULT 0;

ALTER TABLE sessions ADD COLUMN id          TEXT NOT NULL DEFAULT ''; -- never changes
ALTER TABLE sessions ADD COLUMN instance    INTEGER; -- REDCap's; given at the first scored answer, and never again
ALTER TABLE sessions ADD COLUMN date        TEXT;    -- as 2027-01-31
ALTER TABLE sessions ADD COLUMN protocol    TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN viewing     TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN told_status TEXT;    -- what an imported table said
ALTER TABLE sessions ADD COLUMN void_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN closed_ms   INTEGER; -- when it was stopped or voided
ALTER TABLE sessions ADD COLUMN recorded    INTEGER NOT NULL DEFAULT 0; -- scored pictures whose answer stands
ALTER TABLE sessions ADD COLUMN skipped     INTEGER NOT NULL DEFAULT 0; -- the skips among them
CREATE INDEX sessions_by_id ON sessions (id);
CREATE INDEX sessions_on_form ON sessions (form);
DROP INDEX sessions_under_way;
CREATE INDEX sessions_unfinished ON sessions (key) WHERE state != 'finished';

ALTER TABLE answers ADD COLUMN false_faces INTEGER;

-- Whose pattern a picture holds. It is kept here and not in the form, so that the form can be shared.
CREATE TABLE pattern_owners (
    item        TEXT PRIMARY KEY,
    participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- So that a newer backup may replace an older one that still holds them.
CREATE TABLE erased_visits (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Work on files that a change to the store calls for. Whoever opens the study next finishes what a kill cut short.
CREATE TABLE chores (
    key   INTEGER PRIMARY KEY AUTOINCREMENT,
    chore TEXT NOT NULL -- JSON
) STRICT;
