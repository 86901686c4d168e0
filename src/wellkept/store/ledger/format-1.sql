-- A released format never changes. Each later file is the step to the next, and a new ledger takes them all.

CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- The chain. `hash` covers `previous`, `seq`, `event` and `seal`; `seal` covers the row's body.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    event TEXT NOT NULL,
    seal BLOB NOT NULL,
    previous BLOB NOT NULL,
    hash BLOB NOT NULL,
    at AS (event ->> 'at'),
    action AS (event ->> 'action'),
    outcome AS (event ->> 'outcome'),
    workspace AS (coalesce(event ->> 'workspace', '')),
    preset AS (coalesce(event ->> 'preset', '')),
    entry_id AS (event ->> 'entry_id'),
    change_id AS (event ->> 'change_id'),
    undoes AS (event ->> 'undoes')
);
CREATE INDEX events_by_entry ON events (entry_id) WHERE entry_id IS NOT NULL;
CREATE INDEX events_by_change ON events (change_id) WHERE change_id IS NOT NULL;

-- The text that events are about, kept apart so that a purge can erase it and leave the chain whole.
CREATE TABLE bodies (seq INTEGER PRIMARY KEY, body TEXT NOT NULL);

-- Each entry's latest applied event, with what queries filter on.
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL CHECK (state IN ('live', 'archived', 'deleted', 'purged')),
    workspace TEXT NOT NULL,
    preset TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    track TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    path TEXT,
    text_hash INTEGER,
    tags TEXT,
    folded TEXT
);
CREATE INDEX entries_by_layer ON entries (state, pinned, workspace, updated_at, seq, preset, track, tags);
CREATE INDEX entries_by_path ON entries (path);
CREATE INDEX entries_by_text ON entries (text_hash);

-- Each file as last seen, and why it cannot be used. An empty name stands for the folder.
CREATE TABLE files (
    folder TEXT NOT NULL,
    name TEXT NOT NULL,
    signature INTEGER NOT NULL,
    problem TEXT,
    line INTEGER,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE INDEX files_with_problems ON files (problem) WHERE problem IS NOT NULL;

-- File operations that are committed and not yet known to be done.
CREATE TABLE journal (step INTEGER PRIMARY KEY, path TEXT NOT NULL, content TEXT, expected TEXT);

CREATE TABLE proposals (
    id TEXT NOT NULL UNIQUE,
    item TEXT NOT NULL,      -- shared by near repeats
    dismissed INTEGER NOT NULL DEFAULT 0,
    workspace TEXT NOT NULL, -- '*' if the plan reaches beyond its caller's workspace
    preset TEXT NOT NULL,
    source TEXT NOT NULL,
    subject TEXT NOT NULL,   -- the same for plans that ask the same thing
    edited_path TEXT,        -- the file, for an outside edit
    edited_id TEXT,
    created_at INTEGER NOT NULL,
    plan TEXT NOT NULL
);
CREATE INDEX proposals_by_place ON proposals (dismissed, workspace, preset, item);
CREATE INDEX proposals_by_subject ON proposals (subject);
CREATE INDEX proposals_by_path ON proposals (edited_path) WHERE edited_path IS NOT NULL;
CREATE INDEX proposals_by_entry ON proposals (edited_id) WHERE edited_id IS NOT NULL;

-- The event that holds each session's frozen snapshot.
CREATE TABLE sessions (session TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE summarised (session TEXT PRIMARY KEY) WITHOUT ROWID;

-- Which sessions were shown an entry, and how often they recalled it.
CREATE TABLE shown (
    entry_id TEXT NOT NULL,
    session TEXT NOT NULL,
    recalls INTEGER NOT NULL,
    last_recalled INTEGER,
    PRIMARY KEY (entry_id, session)
) WITHOUT ROWID;

-- Workspace keys that the owner has joined.
CREATE TABLE links (one TEXT NOT NULL, other TEXT NOT NULL, PRIMARY KEY (one, other)) WITHOUT ROWID;

-- Each entry's version here and on the remote: as last agreed, and as it will be once a commit is known to
-- have been pushed or an offer to have been approved. Versions are digests.
CREATE TABLE sync_agreed (entry_id TEXT PRIMARY KEY, here TEXT NOT NULL, there TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sync_pushed (entry_id TEXT NOT NULL, here TEXT NOT NULL, there TEXT NOT NULL, commit_id TEXT NOT NULL);
CREATE TABLE sync_offered (entry_id TEXT NOT NULL, here TEXT NOT NULL, there TEXT NOT NULL, UNIQUE (entry_id, here));
