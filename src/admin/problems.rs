//! What an author should mend, but for links.

use std::cell::LazyCell;
use std::path::Path;

use foldhash::HashMap;

use crate::access::{Policy, reader_in_doubt, unknown_access};
use crate::config::FILE_NAME;
use crate::model::{Audience, Document, Problem, Tenant, Wait, date};
use crate::search::analysis::MAX_DISTINCT_WORDS;
use crate::sync::View;

/// In every tenant's files, and in those that are no documents.
pub fn in_files(view: &View) -> Vec<Problem> {
    let mut problems = view.findings.to_vec();
    let too_varied = format!(
        "it has over {MAX_DISTINCT_WORDS} distinct words, and search misses the later ones. Split it \
         into smaller files"
    );
    let partial =
        view.snapshot.partly_indexed(&view.catalog).filter_map(|key| view.catalog.get(key));
    problems.extend(partial.map(|document| Problem::new(&*document.path, &too_varied)));
    let holders = LazyCell::new(|| -> HashMap<_, _> {
        let present = view.catalog.documents().filter(|document| document.has_file());
        present.map(|document| ((document.tenant, &*document.id), document.local_path())).collect()
    });
    let is_served = |document: &Document| {
        document.is_live()
            && !document.access.is_closed_to_all()
            && document.access.limit != Audience::nobody()
    };
    for document in view.catalog.documents().filter(|document| is_served(document)) {
        problems.extend(in_text(document));
        let duplicate = duplicate_id(document, |id| holders.get(&(document.tenant, id)).copied());
        let of_standing = duplicate.into_iter().chain(doubtful_access(view, document));
        problems.extend(of_standing.map(|message| Problem::new(&*document.path, message)));
    }
    problems
}

/// These tell of no other file.
pub fn in_text(document: &Document) -> impl Iterator<Item = Problem> {
    document.facts.warnings.iter().map(|warning| Problem::new(&*document.path, warning))
}

/// `holder_of` gives the path of the file that has an ID now.
pub fn duplicate_id<'a>(
    document: &'a Document,
    holder_of: impl Fn(&'a str) -> Option<&'a str>,
) -> Option<String> {
    let id = document.facts.declared_id.as_deref().filter(|id| *id != document.id)?;
    let cause = match holder_of(id) {
        Some(path) => format!("is a duplicate: {path} has it"),
        None => "is not free: an ID stays with the first document that had it, even once that is \
            deleted, so that its citations never open other words"
            .to_owned(),
    };
    Some(format!("doc_id {id:?} {cause}. This one is {:?}; choose another", document.id))
}

fn doubtful_access(view: &View, document: &Document) -> Option<String> {
    let rules = view.rules.of_tenant(&view.catalog.tenants, document.tenant)?;
    let value = unknown_access(rules, document.facts.marks.as_ref()?)?;
    let groups = rules.groups.keys().map(String::as_str);
    let known: Vec<_> = [Audience::PUBLIC, Audience::STAFF].into_iter().chain(groups).collect();
    Some(format!(
        "{}-only, because access is {value:?}. Write one of: {}",
        reader_in_doubt(rules),
        known.join(", ")
    ))
}

/// What the rules hold back, and what is wrong with them. These are for the operator alone.
pub fn in_rules(view: &View, root: &Path) -> Vec<Problem> {
    let catalog = &view.catalog;
    let missing = catalog.active_tenants().filter(|tenant| !root.join(&tenant.path).is_dir());
    let missing = missing.map(|Tenant { name, path, .. }| {
        format!("tenant {name} has the path {path:?}, and there is no such folder. Correct it")
    });
    let mut problems: Vec<_> = missing.map(|message| Problem::new(FILE_NAME, message)).collect();
    let policy = Policy { rules: &view.rules, tenants: &catalog.tenants, now: date::now() };
    for document in catalog.documents().filter(|document| document.is_live()) {
        let message = waiting(document).or_else(|| still_hidden(&policy, document));
        problems.extend(message.map(|message| Problem::new(&*document.path, message)));
    }
    problems
}

fn waiting(document: &Document) -> Option<String> {
    let until = match document.access.wait? {
        Wait::Date(_) => return None,
        Wait::Git => {
            "git has finished changing the folder. If no git is running, delete its index.lock"
        }
        Wait::Reading => "this file and pressmark.toml have been saved whole and can be read",
        Wait::Pattern => "every pattern in pressmark.toml names a file or folder",
    };
    Some(format!("shown to nobody new until {until}"))
}

fn still_hidden(policy: &Policy, document: &Document) -> Option<String> {
    document.access.hidden_by.first()?;
    let pattern = &policy.patterns_from_elsewhere(document).first()?.pattern;
    Some(format!(
        "still hidden by the pattern {pattern:?}, from under which it was moved or copied. To \
         publish it, give it `access: public` or name it in the tenant's `public` patterns"
    ))
}
