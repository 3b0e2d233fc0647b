-- What the bytes of each PDF, Office or other such file were converted to. They are converted once,
-- so that a newer converter makes no version.
CREATE TABLE conversions (
    source  BLOB PRIMARY KEY, -- a hash of the file's format and bytes
    text    BLOB,             -- the hash of its text; NULL if it could not be converted
    message TEXT,             -- what the text lacks, or why there is none
    release TEXT NOT NULL     -- of Pressmark. Another release tries a failed file again
) STRICT, WITHOUT ROWID;
