-- One row.
CREATE TABLE state (
    folder   TEXT NOT NULL,   -- the docs folder that this index belongs to
    sequence INTEGER NOT NULL, -- counts commits
    rules    TEXT,            -- the last good pressmark.toml
    fences   TEXT NOT NULL    -- JSON: folders that were seen with rules of their own
) STRICT;

CREATE TABLE tenants (
    key          INTEGER PRIMARY KEY,
    name         TEXT NOT NULL,
    former_names TEXT NOT NULL, -- JSON
    path         TEXT NOT NULL,
    active       INTEGER NOT NULL
) STRICT;

-- The columns are the fields of `Document`, which explains them.
CREATE TABLE documents (
    key          INTEGER PRIMARY KEY,
    sequence     INTEGER NOT NULL, -- the commit that last changed the row
    tenant       INTEGER NOT NULL,
    id           TEXT NOT NULL,
    path         TEXT NOT NULL,
    local_start  INTEGER NOT NULL,
    former_paths TEXT,             -- JSON
    presence     TEXT NOT NULL,    -- live, withheld, removed (witnessed), missing or forgotten
    gone_since   INTEGER,
    stamp        INTEGER,
    racy         INTEGER NOT NULL,
    version      INTEGER NOT NULL,
    hash         BLOB NOT NULL,
    size         INTEGER NOT NULL,
    changed_at   INTEGER NOT NULL,
    title        TEXT,
    kind         TEXT,
    declared_id  TEXT,
    restricted   INTEGER NOT NULL,
    fields       TEXT NOT NULL,
    warnings     TEXT,             -- JSON
    hidden_by    TEXT,
    public_since INTEGER
) STRICT;
CREATE INDEX documents_by_sequence ON documents (sequence);

-- Every ID that a document ever had. Rows are never changed or deleted.
CREATE TABLE ids (
    tenant   INTEGER NOT NULL,
    id       TEXT NOT NULL,
    document INTEGER NOT NULL,
    PRIMARY KEY (tenant, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE versions (
    document   INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    hash       BLOB NOT NULL,
    path       TEXT NOT NULL,
    changed_at INTEGER NOT NULL,
    PRIMARY KEY (document, number)
) STRICT, WITHOUT ROWID;

-- Each distinct text once, so that switching branches stores nothing twice.
CREATE TABLE texts (
    hash BLOB NOT NULL UNIQUE,
    zstd BLOB NOT NULL
) STRICT;
