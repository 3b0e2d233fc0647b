//! Between rows and values.

use std::sync::Arc;

use rusqlite::types::Type;
use rusqlite::{Connection, Result, Row, Statement, params};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Settings;
use crate::model::{
    Access, Document, DocumentKey, Facts, Fields, Presence, Stamp, Tenant, TenantKey, TextHash,
    Version, date,
};

pub fn sequence(connection: &Connection) -> Result<u64> {
    connection.prepare_cached("SELECT sequence FROM state")?.query_row([], |row| row.get(0))
}

pub fn settings(connection: &Connection) -> Result<Settings> {
    let tenant = |row: &Row| {
        Ok(Tenant {
            key: TenantKey(row.get(0)?),
            name: row.get(1)?,
            former_names: from_json(row, 2)?,
            path: row.get(3)?,
            active: row.get(4)?,
        })
    };
    let tenants = connection
        .prepare_cached("SELECT * FROM tenants ORDER BY key")?
        .query_map([], tenant)?
        .collect::<Result<_>>()?;
    let mut select = connection.prepare_cached("SELECT rules, fences FROM state")?;
    select.query_row([], |row| {
        Ok(Settings { rules: row.get(0)?, separate_folders: from_json(row, 1)?, tenants })
    })
}

pub fn put_settings(connection: &Connection, settings: &Settings) -> Result<()> {
    connection.execute(
        "UPDATE state SET rules = ?, fences = ?",
        (&settings.rules, json(&settings.separate_folders)),
    )?;
    let mut insert =
        connection.prepare_cached("INSERT OR REPLACE INTO tenants VALUES (?, ?, ?, ?, ?)")?;
    settings.tenants.iter().try_for_each(|tenant| {
        insert
            .execute((
                tenant.key.0,
                &tenant.name,
                json(&tenant.former_names),
                &tenant.path,
                tenant.active,
            ))
            .map(drop)
    })
}

pub fn documents_since(connection: &Connection, sequence: u64) -> Result<Vec<Arc<Document>>> {
    // For the whole table, the index would only be a detour.
    let sql = if sequence == 0 {
        "SELECT * FROM documents WHERE +sequence > ?"
    } else {
        "SELECT * FROM documents WHERE sequence > ?"
    };
    connection
        .prepare_cached(sql)?
        .query_map([sequence], |row| document(row).map(Arc::new))?
        .collect()
}

fn document(row: &Row) -> Result<Document> {
    let gone = |witnessed| {
        row.get(8).map(|second| Presence::Gone { since: date::from_second(second), witnessed })
    };
    let presence = match row.get_ref(7)?.as_str()? {
        "live" => Presence::Live,
        "withheld" => Presence::Withheld,
        "removed" => gone(true)?,
        "missing" => gone(false)?,
        _ => Presence::Forgotten,
    };
    let racy = row.get(10)?;
    let access: Access = from_json(row, 22)?;
    Ok(Document {
        key: DocumentKey(row.get(0)?),
        tenant: TenantKey(row.get(2)?),
        id: row.get(3)?,
        path: row.get(4)?,
        local_start: row.get(5)?,
        former_paths: from_json(row, 6)?,
        presence,
        stamp: row.get::<_, Option<i64>>(9)?.map(|digest| Stamp { digest: digest as u64, racy }),
        file_id: row.get::<_, Option<i64>>(26)?.map(|id| id as u64),
        version: row.get(11)?,
        hash: TextHash(row.get(12)?),
        size: row.get(13)?,
        changed_at: date::from_second(row.get(14)?),
        facts: Facts {
            title: row.get(15)?,
            kind: row.get(16)?,
            declared_id: row.get(17)?,
            restricted: row.get(18)?,
            fields: Fields(row.get(19)?),
            warnings: from_json(row, 20)?,
            marks: from_json(row, 23)?,
            comment_bytes: row.get(24)?,
            parser_version: row.get(25)?,
        },
        public_since: row.get(21)?,
        access: access.shared(),
    })
}

/// With `OR REPLACE`, SQLite would copy every page that a row touches, to undo that row alone.
pub const PUT_DOCUMENT: &str = "INSERT OR FAIL INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, \
    ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

/// `insert` is [`PUT_DOCUMENT`].
pub fn put_document(insert: &mut Statement, document: &Document, sequence: u64) -> Result<()> {
    let (presence, gone_since) = match document.presence {
        Presence::Live => ("live", None),
        Presence::Withheld => ("withheld", None),
        Presence::Gone { since, witnessed } => {
            (if witnessed { "removed" } else { "missing" }, Some(since.as_second()))
        }
        Presence::Forgotten => ("forgotten", None),
    };
    let optional = |list: &[String]| (!list.is_empty()).then(|| json(list));
    let facts = &document.facts;
    let values = params![
        document.key.0,
        sequence,
        document.tenant.0,
        document.id,
        document.path,
        document.local_start,
        optional(&document.former_paths),
        presence,
        gone_since,
        document.stamp.map(|stamp| stamp.digest as i64),
        document.stamp.is_some_and(|stamp| stamp.racy),
        document.version,
        document.hash.0,
        document.size,
        document.changed_at.as_second(),
        facts.title,
        facts.kind,
        facts.declared_id,
        facts.restricted,
        facts.fields.0,
        optional(&facts.warnings),
        document.public_since,
        (*document.access != Access::default()).then(|| json(&document.access)),
        facts.marks.as_ref().map(json),
        facts.comment_bytes,
        facts.parser_version,
        document.file_id.map(|id| id as i64),
    ];
    insert.execute(values).map(drop)
}

pub fn version(row: &Row) -> Result<Version> {
    Ok(Version {
        number: row.get(0)?,
        hash: TextHash(row.get(1)?),
        path: row.get(2)?,
        changed_at: date::from_second(row.get(3)?),
    })
}

fn json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn from_json<T: DeserializeOwned + Default>(row: &Row, column: usize) -> Result<T> {
    let parsed = row.get_ref(column)?.as_str_or_null()?.map(serde_json::from_str).transpose();
    Ok(parsed
        .map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
        })?
        .unwrap_or_default())
}
