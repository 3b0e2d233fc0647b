-- Access by role and group. What was staff-only stays so.
ALTER TABLE documents ADD COLUMN access TEXT; -- JSON; NULL if it is public and always was
ALTER TABLE documents ADD COLUMN marks TEXT;  -- JSON
ALTER TABLE documents ADD COLUMN comment_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE documents ADD COLUMN parser_version INTEGER NOT NULL DEFAULT 0;

-- Each text that a pattern has hidden, so that a copy of it is hidden too.
CREATE TABLE hidden_texts (
    hash         BLOB NOT NULL,
    tenant       INTEGER NOT NULL,
    pattern      TEXT NOT NULL,
    is_exclusion INTEGER NOT NULL,
    PRIMARY KEY (hash, tenant, pattern, is_exclusion)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO hidden_texts
SELECT versions.hash, tenant, hidden_by, 0
FROM documents JOIN versions ON document = key
WHERE hidden_by IS NOT NULL;

UPDATE documents SET access = json_object(
    'audience', json('[["staff"]]'),
    'restricted_ids', json_array(json_array(id, json('[["staff"]]'))),
    'hidden_by', json(iif(hidden_by IS NULL, '[]', json_array(
        json_object('tenant', tenant, 'pattern', hidden_by, 'is_exclusion', json('false'))
    )))
) WHERE public_since IS NULL;

-- Every file is read again, since its facts are of parser 0. Documents without one are decided
-- again too: they may have been excluded rather than deleted.
UPDATE documents SET access = json_set(coalesce(access, '{}'), '$.wait', 'reading')
WHERE presence IN ('removed', 'missing');

ALTER TABLE documents DROP COLUMN hidden_by;

-- A tenant is its name, and the tokens of one that has left the rules never work again.
ALTER TABLE tokens DROP COLUMN tenant_path;
DELETE FROM tokens WHERE tenant IN (SELECT name FROM tenants GROUP BY name HAVING NOT max(active));
