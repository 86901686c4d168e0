-- `path` is now where an entry's file lies, which a person may change at will. `digest` is of its approved bytes.
ALTER TABLE entries ADD COLUMN digest TEXT;
UPDATE entries SET digest = (
    SELECT iif(json_valid(body), body ->> '$.change.after.digest', NULL) FROM bodies WHERE bodies.seq = entries.seq
);

-- The event that holds the text of each distinct snapshot, and the latest one that refers to it.
DROP TABLE snapshots;
CREATE TABLE snapshots (seq INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, last_given INTEGER NOT NULL);
-- The sessions that were given each of them. `shown` has no rows for that any more.
CREATE TABLE given (session TEXT, snapshot INTEGER, PRIMARY KEY (session, snapshot)) WITHOUT ROWID;
DROP TABLE snapshot_entries;
DROP TABLE entry_flags;

-- Totals, so that loading an entry costs the same after any number of sessions.
CREATE TABLE recalls (
    entry_id TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    last INTEGER,
    -- A week's head start for each use, up to twelve, or a note that was once popular would keep its place for good.
    worth INTEGER AS (last + min(count, 12) * 7 * 86400000)
) WITHOUT ROWID;
CREATE INDEX recalls_by_worth ON recalls (worth);
INSERT INTO recalls
SELECT entry_id, sum(recalls), max(last_recalled) FROM shown WHERE recalls OR last_recalled GROUP BY entry_id;
ALTER TABLE shown DROP COLUMN recalls;
ALTER TABLE shown DROP COLUMN last_recalled;
-- The event at which the session last got the entry's whole text.
ALTER TABLE shown ADD COLUMN read_at INTEGER;

-- How the session met the entry; see `Way`.
ALTER TABLE shown ADD COLUMN way INTEGER NOT NULL DEFAULT 0;
CREATE INDEX shown_by_path ON shown (session) WHERE way = 2;

-- `paths` is a JSON list, and `expires_at` the digits of the entry's last day. Most entries have neither.
DROP TABLE entry_paths;
ALTER TABLE entries ADD COLUMN paths TEXT;
CREATE INDEX entries_with_paths ON entries (workspace, preset, state, expires_at, paths) WHERE paths IS NOT NULL;
CREATE INDEX entries_that_expire ON entries (expires_at) WHERE expires_at IS NOT NULL;

-- An edit that waits is read again, for it may be no more than formatting or a new name.
UPDATE files SET signature = 0 WHERE folder || '/' || name IN (SELECT edited_path FROM proposals);

DROP TABLE session_states;
-- The person's messages since a session last looked back, and what they asked it to remember in this turn.
CREATE TABLE turns (
    session TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    messages INTEGER NOT NULL DEFAULT 0,
    review_steps INTEGER NOT NULL DEFAULT 0,
    request TEXT,
    request_seq INTEGER
) WITHOUT ROWID;
-- How many of a transcript's messages `learn` has read, and its last activity if that was all of them.
CREATE TABLE transcripts_read (session TEXT PRIMARY KEY, messages INTEGER NOT NULL, through INTEGER NOT NULL) WITHOUT ROWID;
-- The texts that were handed to a model and may still be answered. They hold ids and numbers only.
CREATE TABLE runs (id TEXT PRIMARY KEY, at INTEGER NOT NULL, run TEXT NOT NULL) WITHOUT ROWID;
