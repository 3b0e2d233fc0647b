//! One caller's broken links, kept for as long as the documents stay the same.

use std::sync::Arc;

use parking_lot::Mutex;

use super::link_check::LinkCheck;
use super::problems;
use crate::Result;
use crate::api::{LinkMap, Shelf};
use crate::model::{Document, Problem, path};

#[derive(Default)]
pub(crate) struct Inspector {
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    check: LinkCheck,
    /// With the map by which they were found.
    broken_links: Option<(Arc<LinkMap>, Vec<Problem>)>,
}

impl Inspector {
    /// Of files and of links, by their paths below the tenant's folder.
    pub fn problems(&self, shelf: &Shelf) -> Result<Vec<Problem>> {
        let Some(rules) = shelf.rules() else { return Ok(Vec::new()) };
        let map = shelf.link_map();
        let mut problems = in_files(shelf, &map, &rules.path);
        problems.extend_from_slice(self.findings.lock().of_links(shelf, map)?);
        Problem::order(&mut problems);
        let local = |Problem { path, message }| {
            Some(Problem::new(path::below(&path, &rules.path)?, message))
        };
        Ok(problems.into_iter().filter_map(local).collect())
    }
}

/// Staff learn of every file in their tenant's folder, and others only of what they can see in the
/// documents that they read.
fn in_files(shelf: &Shelf, map: &LinkMap, folder: &str) -> Vec<Problem> {
    let Some(view) = shelf.staff_view() else {
        // A holder that is hidden is like one that is gone.
        let holder_of = |id| map.with_id(id).map(Document::local_path);
        let of_each = shelf.documents().iter().flat_map(|document| {
            let duplicate = problems::duplicate_id(document, holder_of);
            let duplicate = duplicate.map(|message| Problem::new(&*document.path, message));
            problems::in_text(document).chain(duplicate)
        });
        return of_each.collect();
    };
    let mut all = problems::in_files(view);
    all.retain(|problem| path::below(&problem.path, folder).is_some());
    all
}

impl Findings {
    fn of_links(&mut self, shelf: &Shelf, map: Arc<LinkMap>) -> Result<&[Problem]> {
        let known = self.broken_links.take().filter(|(earlier, _)| Arc::ptr_eq(earlier, &map));
        let problems = known
            .map_or_else(|| self.check.run(shelf, &map, None), |(_, problems)| Ok(problems))?;
        Ok(&self.broken_links.insert((map, problems)).1)
    }
}
