//! What an author should mend, but for links.

use std::cell::LazyCell;
use std::path::Path;

use foldhash::HashMap;

use crate::config::FILE_NAME;
use crate::model::{Document, Problem, Tenant};
use crate::search::analysis::MAX_DISTINCT_WORDS;
use crate::sync::View;

/// In every tenant's files, and in those that are no documents.
pub fn in_files(view: &View) -> Vec<Problem> {
    let mut problems = view.findings.to_vec();
    let too_varied = format!(
        "it has over {MAX_DISTINCT_WORDS} distinct words, and search misses the later ones. Split it \
         into smaller files"
    );
    let partial = view.snapshot.partly_indexed().filter_map(|key| view.catalog.get(key));
    problems.extend(partial.map(|document| Problem::new(&*document.path, &too_varied)));
    let holders = LazyCell::new(|| -> HashMap<_, _> {
        let present = view.catalog.documents().filter(|document| document.has_file());
        present.map(|document| ((document.tenant, &*document.id), document.local_path())).collect()
    });
    for document in view.catalog.documents().filter(|document| document.is_live()) {
        problems.extend(in_text(document));
        let duplicate = duplicate_id(document, |id| holders.get(&(document.tenant, id)).copied());
        let of_standing = duplicate.into_iter().chain(held_back(view, document));
        problems.extend(of_standing.map(|message| Problem::new(&*document.path, message)));
    }
    problems
}

/// These tell of no other file.
pub fn in_text(document: &Document) -> impl Iterator<Item = Problem> {
    document.facts.warnings.iter().map(|warning| Problem::new(&*document.path, warning))
}

/// `holder_of` gives the path of the file that has an ID now.
fn duplicate_id<'a>(
    document: &'a Document,
    holder_of: impl Fn(&'a str) -> Option<&'a str>,
) -> Option<String> {
    let id = document.facts.declared_id.as_deref().filter(|id| *id != document.id)?;
    let holder = holder_of(id)
        .map_or_else(|| "another document had it".to_owned(), |path| format!("{path} has it"));
    Some(format!(
        "doc_id {id:?} is a duplicate: {holder}. This one is {:?}; choose another",
        document.id
    ))
}

fn held_back(view: &View, document: &Document) -> Option<String> {
    let pattern = document.hidden_by.as_ref()?;
    let patterns = view.rules.staff_only(&view.catalog.tenants, document.tenant)?;
    patterns.find(document.local_path(), false).is_none().then(|| {
        format!("staff-only, because the pattern {pattern:?} hid it before it moved. Correct or remove that pattern")
    })
}

/// In the rules of a tenant with these documents.
pub fn in_rules(
    view: &View,
    root: &Path,
    tenant: &Tenant,
    documents: &[&Document],
) -> Vec<Problem> {
    let Tenant { name, path, key, .. } = tenant;
    let mut messages = Vec::new();
    if !root.join(path).is_dir() {
        messages.push(format!(
            "tenant {name} has the path {path:?}, and there is no such folder. Correct it"
        ));
    }
    let files: Vec<_> = documents.iter().map(|document| document.local_path()).collect();
    let patterns = view.rules.staff_only(&view.catalog.tenants, *key);
    for pattern in patterns.map(|patterns| patterns.idle(&files)).unwrap_or_default() {
        let is_held = |document: &&&Document| document.hidden_by.as_deref() == Some(pattern);
        let holding = match documents.iter().filter(is_held).count() {
            0 => String::new(),
            held => format!(", and keeps {held} hidden that it once did"),
        };
        messages.push(format!(
            "the staff_only pattern {pattern:?} of tenant {name} matches no document{holding}. \
             Correct or remove it"
        ));
    }
    messages.into_iter().map(|message| Problem::new(FILE_NAME, message)).collect()
}
