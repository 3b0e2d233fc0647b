//! Reading the rules from the folder.

use std::path::Path;
use std::{fs, io};

use super::Rules;
use crate::formats::markdown::decode;
use crate::model::path::{name_behind_stub, stub_for};
use crate::{Error, Result};

pub(crate) const FILE_NAME: &str = "pressmark.toml";

/// Whether a name is that of the rules on any system: in any letter case, or as iCloud's stub.
pub(crate) fn names_rules(name: &str) -> bool {
    name_behind_stub(name).unwrap_or(name).eq_ignore_ascii_case(FILE_NAME)
}

/// The folder's rules, if they differ from those in force and may replace them.
pub(crate) fn load(folder: &Path, in_force: &Rules) -> Result<Option<Rules>> {
    let path = folder.join(FILE_NAME);
    let refuse = |message: String| Error::Rules { path: path.clone(), message };
    let source = match fs::metadata(&path) {
        Ok(metadata) if !metadata.is_file() => {
            return Err(refuse("it is not a file. Replace it with one".into()));
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => None,
        _ => Some(read(&path).map_err(refuse)?),
    };
    if source.is_none() {
        if folder.join(stub_for(FILE_NAME)).exists() {
            return Err(refuse(
                "it is only in the cloud. In Finder, choose Keep Downloaded".into(),
            ));
        }
        refuse_misnamed(folder)?;
    }
    if source == in_force.source {
        return Ok(None);
    }
    let rules =
        source.as_deref().map(Rules::parse).transpose().map_err(refuse)?.unwrap_or_default();
    rules.may_follow(in_force).map_err(refuse)?;
    Ok(Some(rules))
}

/// Whether the folder's file is the one that these rules were read from.
pub(crate) fn is_on_disk(folder: &Path, rules: &Rules) -> bool {
    let path = folder.join(FILE_NAME);
    match &rules.source {
        Some(source) => read(&path).is_ok_and(|text| text == *source),
        None => path.symlink_metadata().is_err(),
    }
}

fn read(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path)
        .map_err(|error| format!("cannot read it: {error}. Check its permissions"))?;
    let decoded = decode(&bytes);
    // A garbled pattern would match nothing.
    if decoded.is_lossy || decoded.text.contains('\0') {
        return Err("its encoding is not UTF-8. Save it as UTF-8".to_owned());
    }
    Ok(decoded.text)
}

/// Refuses a folder whose rules stand in a folder around it.
pub(crate) fn refuse_enclosed(folder: &Path) -> Result<()> {
    let has_rules =
        |outer: &&Path| outer.join(FILE_NAME).exists() || outer.join(stub_for(FILE_NAME)).exists();
    if let Some(outer) = folder.ancestors().skip(1).find(has_rules) {
        let message = format!(
            "these rules cover {}, which is not served without them. Serve {} instead, with \
             --tenant if it has several",
            folder.display(),
            outer.display()
        );
        return Err(Error::Rules { path: outer.join(FILE_NAME), message });
    }
    Ok(())
}

/// Rules under a slightly wrong name must not leave the folder open.
fn refuse_misnamed(folder: &Path) -> Result<()> {
    let entries =
        fs::read_dir(folder).map_err(|source| Error::Folder { path: folder.to_owned(), source })?;
    let is_near = |name: &str| {
        let name = name.strip_suffix(".txt").unwrap_or(name);
        let is_close =
            name.len().abs_diff(FILE_NAME.len()) <= 2 && strsim::osa_distance(name, FILE_NAME) <= 2;
        is_close && !name.ends_with(".html")
    };
    match entries
        .flatten()
        .find(|entry| is_near(&entry.file_name().to_string_lossy().to_lowercase()))
    {
        Some(entry) => Err(Error::Rules {
            path: folder.join(FILE_NAME),
            message: format!(
                "it is missing, but {:?} looks like it. Rename that file, or move it away",
                entry.file_name()
            ),
        }),
        None => Ok(()),
    }
}
