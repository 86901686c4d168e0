-- Format 1 looks at the version only when it opens a ledger, and replaces this row with every event.
-- A process of that release which is still running is thus stopped at its next write.
INSERT OR IGNORE INTO meta VALUES ('head', x'');
CREATE TRIGGER stop_format_1 BEFORE INSERT ON meta WHEN new.key = 'head'
BEGIN SELECT RAISE(ABORT, 'wellkept was upgraded; restart this program'); END;

-- `text_hash` is now of the text's words. The state `missing` and `expires_at` are reserved.
ALTER TABLE entries RENAME TO entries_1;
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL CHECK (state IN ('live', 'archived', 'missing', 'deleted', 'purged')),
    workspace TEXT NOT NULL,
    preset TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    track TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    path TEXT,
    text_hash INTEGER,
    tags TEXT,
    folded TEXT,
    expires_at INTEGER
);
INSERT INTO entries
SELECT seq, id, state, workspace, preset, pinned, track, updated_at, path,
    text_hash(iif(json_valid(body), body ->> '$.change.after.text', NULL)), tags, folded, NULL
FROM entries_1 LEFT JOIN bodies USING (seq);
DROP TABLE entries_1;
CREATE INDEX entries_by_layer ON entries (state, pinned, workspace, updated_at, seq, preset, track, tags, expires_at);
CREATE INDEX entries_by_path ON entries (path);
CREATE INDEX entries_by_text ON entries (text_hash);

-- What a no to each proposal refuses. The marks of the dismissed ones are the nos that hold.
CREATE TABLE marks (mark TEXT, title TEXT, proposal TEXT, entry_id TEXT, workspace TEXT);
CREATE INDEX marks_by_mark ON marks (mark);
CREATE INDEX marks_by_proposal ON marks (proposal, entry_id);
CREATE INDEX proposals_by_item ON proposals (item);
-- `subject` is unused now. Without the column, a running process of format 1 would call the ledger damaged.
DROP INDEX proposals_by_subject;
UPDATE proposals SET subject = '';

-- The rest is reserved, and empty: it is made now so that one migration serves several features.

-- A snapshot that many sessions got, kept once, and the entries that it showed.
CREATE TABLE snapshots (digest TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE snapshot_entries (entry_id TEXT, digest TEXT, PRIMARY KEY (entry_id, digest)) WITHOUT ROWID;
-- Each session's host, snapshot and counters, and how far its transcript has been read.
CREATE TABLE session_states (
    session TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    workspace TEXT NOT NULL,
    snapshot TEXT,
    last_seen INTEGER NOT NULL,
    messages INTEGER NOT NULL DEFAULT 0,
    review_steps INTEGER NOT NULL DEFAULT 0,
    handed_through INTEGER NOT NULL DEFAULT 0,
    read_through INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
-- The file patterns that bring a note to a session.
CREATE TABLE entry_paths (workspace TEXT, pattern TEXT, entry_id TEXT, PRIMARY KEY (workspace, pattern, entry_id)) WITHOUT ROWID;
-- What must outlive pruning: that an entry was purged or its sync undone, or that its text is no secret.
CREATE TABLE entry_flags (entry_id TEXT, flag TEXT, value TEXT, PRIMARY KEY (entry_id, flag)) WITHOUT ROWID;
