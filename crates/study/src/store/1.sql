-- Format 1 of study.db. A released migration is never edited: add the next file instead.
-- Times are milliseconds since 1970, UTC. AUTOINCREMENT keeps an erased key from ever naming someone else.

CREATE TABLE participants (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    "group"    TEXT NOT NULL,
    notes      TEXT NOT NULL,
    simulated  INTEGER NOT NULL,
    emulated   INTEGER NOT NULL
) STRICT;

-- What was shown, kept once however many sessions showed it. `item` is JSON.
CREATE TABLE stimuli (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    item       TEXT NOT NULL,
    pattern_of TEXT NOT NULL,
    UNIQUE (item, pattern_of)
) STRICT;

CREATE TABLE sessions (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    participant INTEGER REFERENCES participants ON DELETE CASCADE, -- NULL in a rehearsal
    label       TEXT NOT NULL,
    form        TEXT NOT NULL,
    replicate   TEXT NOT NULL,
    source      TEXT NOT NULL,
    token       TEXT UNIQUE,   -- the secret in the participant's link
    plan        TEXT NOT NULL, -- JSON
    details     TEXT NOT NULL, -- JSON
    notes       TEXT NOT NULL,
    state       TEXT NOT NULL,
    stop_reason TEXT NOT NULL,
    started_ms  INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_of_participant ON sessions (participant);
CREATE INDEX sessions_under_way ON sessions (key) WHERE state IN ('open', 'paused');

CREATE TABLE answers (
    session       INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position      INTEGER NOT NULL, -- from 0, practice included
    attempt       INTEGER NOT NULL, -- from 0; a correction is the next attempt
    stimulus      INTEGER NOT NULL,
    trial         INTEGER,
    response      TEXT NOT NULL,
    count         INTEGER,
    located       INTEGER,
    rating        REAL,
    rt_ms         REAL,
    marks         TEXT, -- JSON
    circumstances TEXT, -- JSON
    PRIMARY KEY (session, position, attempt)
) STRICT, WITHOUT ROWID;

CREATE TABLE superseded (
    session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    attempt  INTEGER NOT NULL,
    at_ms    INTEGER NOT NULL,
    PRIMARY KEY (session, position, attempt)
) STRICT, WITHOUT ROWID;

-- What the participant said about a picture.
CREATE TABLE remarks (
    session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    text     TEXT NOT NULL,
    PRIMARY KEY (session, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER answers_never_change BEFORE UPDATE ON answers
BEGIN SELECT RAISE(ABORT, 'answers are only ever appended'); END;

CREATE TRIGGER answers_go_only_with_their_session BEFORE DELETE ON answers
WHEN EXISTS (SELECT 1 FROM sessions WHERE key = OLD.session)
BEGIN SELECT RAISE(ABORT, 'answers are only ever appended'); END;
