-- The files that `exclude` names. Their texts are never stored.
CREATE TABLE excluded_files (
    path       TEXT PRIMARY KEY,
    stamp      INTEGER, -- NULL if the file must be read again
    file_id    INTEGER,
    hash       BLOB,    -- NULL if it cannot be read
    gone_since INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX excluded_files_gone ON excluded_files (gone_since) WHERE gone_since IS NOT NULL;
