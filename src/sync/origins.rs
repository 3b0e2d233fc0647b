//! Which patterns hid a file's text before it came to its place.

use std::cell::{LazyCell, OnceCell};

use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::identity::moves::{self, MOVE_WINDOW};
use super::identity::similarity::{HALF_ALIKE, Sketch};
use crate::Result;
use crate::model::{Audience, Document, DocumentKey, HidingPattern, Wait, path};

/// More vanished files of one name are not compared. They leave a doubt, and that hides.
const MAX_NAMESAKES: usize = 64;

type Patterns = Vec<HidingPattern>;
/// Changed documents that further patterns must hide, each with those patterns.
pub type Found = Vec<(DocumentKey, Patterns)>;

/// What a file keeps when it is moved and edited at once.
#[derive(PartialEq, Eq, Hash)]
enum Trace {
    Name(String),
    File(u64),
}

/// A hidden file that has just vanished, and whose text has not turned up elsewhere.
struct Vanished<'a> {
    patterns: Patterns,
    /// `None` for an excluded file, whose text is not kept.
    document: Option<&'a Document>,
    sketch: OnceCell<Option<Sketch>>,
}

/// Copies of hidden texts, and hidden files that were moved but count as new documents.
pub fn moved_or_copied(batch: &Batch) -> Result<Found> {
    let is_new = |document: &Document| batch.cache.catalog.get(document.key).is_none();
    let vanished = match batch.changed.values().any(is_new) {
        true => vanished_from_patterns(batch)?,
        false => HashMap::default(),
    };
    let mut found = Vec::new();
    for document in batch.changed.values().filter(|document| document.is_live()) {
        let mut patterns = of_original(batch, document)?;
        if is_new(document) && !vanished.is_empty() {
            let traces = traces(&document.path, document.file_id);
            for namesakes in traces.filter_map(|trace| vanished.get(&trace)) {
                patterns.extend(of_predecessors(batch, document, namesakes));
            }
        }
        found.extend((!patterns.is_empty()).then_some((document.key, patterns)));
    }
    Ok(found)
}

/// New files beside the documents of a pattern that names nothing. Should that pattern come to name
/// something else, they must not go public.
pub fn in_renamed_folders(batch: &Batch) -> Found {
    let renamed = LazyCell::new(|| renamed_folders(batch));
    let waiting = batch.changed.values().filter(|Document { access, .. }| {
        access.wait == Some(Wait::Pattern) && access.limit == Audience::nobody()
    });
    let found = waiting.filter_map(|document| {
        let folders = path::ancestors(&document.path).filter_map(|folder| renamed.get(folder));
        let patterns: Patterns = folders.flatten().cloned().collect();
        (!patterns.is_empty()).then_some((document.key, patterns))
    });
    found.collect()
}

/// The patterns that hid the text which a file has come to hold.
fn of_original(batch: &Batch, document: &Document) -> Result<Patterns> {
    let stored = batch.cache.catalog.get(document.key).filter(|stored| !stored.access.has_left);
    if stored.is_some_and(|stored| stored.hash == document.hash) || document.is_blank() {
        return Ok(Vec::new());
    }
    let mut patterns = batch.store.patterns_that_hid(&document.hash)?;
    patterns.retain(|by| !document.access.hidden_by.contains(by));
    if patterns.is_empty() || has_public_twin(batch, document)? {
        return Ok(Vec::new());
    }
    match stored {
        Some(stored) if is_reverted(batch, document)? || is_original(batch, stored, document)? => {
            Ok(Vec::new())
        }
        _ => Ok(patterns),
    }
}

/// Whether everyone in its tenant could read this text already, and still can.
fn has_public_twin(batch: &Batch, document: &Document) -> Result<bool> {
    let was_public = |twin: &Document| {
        twin.is_live()
            && (twin.tenant, twin.hash) == (document.tenant, document.hash)
            && !twin.is_staff_only()
    };
    Ok(batch.store.pins_of(&document.hash)?.into_iter().any(|(key, _)| {
        batch.cache.catalog.get(key).is_some_and(|twin| was_public(twin))
            && batch.get(key).is_some_and(|twin| !twin.is_staff_only())
    }))
}

fn is_reverted(batch: &Batch, document: &Document) -> Result<bool> {
    let versions = batch.store.versions(document.key)?;
    Ok(versions.iter().skip(1).any(|version| version.hash == document.hash))
}

/// Whether a document was edited, and the hidden file is a snapshot of it that turned up only now.
fn is_original(batch: &Batch, stored: &Document, document: &Document) -> Result<bool> {
    // Another connection sees the store as it was before this batch.
    if !stored.is_live() || !batch.store.reader()?.patterns_that_hid(&document.hash)?.is_empty() {
        return Ok(false);
    }
    let sketches = sketch(batch, stored).zip(sketch(batch, document));
    Ok(sketches.is_some_and(|(old, new)| old.similarity(&new) >= HALF_ALIKE))
}

/// The patterns of those vanished files that a new document may continue.
fn of_predecessors(batch: &Batch, document: &Document, namesakes: &[Vanished]) -> Patterns {
    let own = LazyCell::new(|| sketch(batch, document));
    let is_unlike = |old: &Vanished| {
        let theirs = old.sketch.get_or_init(|| sketch(batch, old.document?)).as_ref();
        theirs.is_some_and(|old| own.as_ref().is_some_and(|new| old.similarity(new) < HALF_ALIKE))
    };
    let alike = namesakes.iter().filter(|old| namesakes.len() > MAX_NAMESAKES || !is_unlike(old));
    let mut patterns = Patterns::new();
    for by in alike.flat_map(|old| &old.patterns) {
        if !patterns.contains(by) {
            patterns.push(by.clone());
        }
    }
    patterns
}

fn sketch(batch: &Batch, document: &Document) -> Option<Sketch> {
    batch.store.current_text(document).ok().map(|text| Sketch::of(&text))
}

fn vanished_from_patterns<'a>(batch: &'a Batch) -> Result<HashMap<Trace, Vec<Vanished<'a>>>> {
    let mut vanished: HashMap<_, Vec<_>> = HashMap::default();
    let mut add = |file: &str, file_id, patterns: &[HidingPattern], document| {
        for trace in traces(file, file_id).filter(|_| !patterns.is_empty()) {
            let (patterns, sketch) = (patterns.to_vec(), OnceCell::new());
            vanished.entry(trace).or_default().push(Vanished { patterns, document, sketch });
        }
    };
    for document in batch.documents() {
        if moves::vanished_lately(document, batch.now) && !document.access.has_left {
            add(&document.path, document.file_id, &document.access.hidden_by, Some(document));
        }
    }
    for (file, file_id) in batch.store.excluded_files_gone_since(batch.now - MOVE_WINDOW)? {
        add(&file, file_id, &batch.policy().exclusions(&file), None);
    }
    Ok(vanished)
}

fn traces(file: &str, file_id: Option<u64>) -> impl Iterator<Item = Trace> {
    let name = Trace::Name(path::caseless(path::file_name(file)));
    file_id.map(Trace::File).into_iter().chain([name])
}

/// The folders in which the documents of the patterns that name nothing are now.
fn renamed_folders(batch: &Batch) -> HashMap<String, HashSet<HidingPattern>> {
    let unmatched = batch.cache.pattern_check.lock().last_unmatched(batch.rules);
    let mut folders: HashMap<_, HashSet<_>> = HashMap::default();
    for document in batch.documents().filter(|document| document.is_live()) {
        let is_in_folder = document.local_path().contains('/');
        for by in &document.access.hidden_by {
            if is_in_folder && unmatched.contains(&by.pattern.as_str()) {
                let folder = path::parent(&document.path).to_owned();
                folders.entry(folder).or_default().insert(by.clone());
            }
        }
    }
    folders
}
