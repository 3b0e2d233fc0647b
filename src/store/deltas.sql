-- Earlier texts, each compressed against the next. A text is either here or in `texts`.
CREATE TABLE deltas (
    hash   BLOB NOT NULL UNIQUE,
    base   BLOB NOT NULL,
    height INTEGER NOT NULL, -- at least the length of the longest chain that ends with this row
    zstd   BLOB NOT NULL
) STRICT;
CREATE INDEX deltas_by_base ON deltas (base, height);

-- One row: the commit up to which earlier texts have been compressed so.
CREATE TABLE compaction (sequence INTEGER NOT NULL) STRICT;
INSERT INTO compaction VALUES (0);

-- A smaller text would save less than the write costs.
CREATE INDEX documents_to_compact ON documents (sequence) WHERE version > 1 AND size >= 4096;

CREATE INDEX versions_by_hash ON versions (hash);

ALTER TABLE documents ADD COLUMN file_id INTEGER;
