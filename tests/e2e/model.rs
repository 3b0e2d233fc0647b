//! Random writes, renames, deletions, access changes and restarts, checked against a simple model.
//!
//! A failure prints its seed and the steps that led to it.

mod publishing;

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::*;

const STEPS: usize = 40;
const FOLDERS: [&str; 3] = ["", "yard/", "office/"];
/// Too unlike each other for one to be corrected to another.
const WORDS: [&str; 4] = ["biscuit", "dolphin", "granite", "hyacinth"];

#[derive(Clone, Debug, Default)]
struct Document {
    /// Empty until the server has named it.
    uri: String,
    title: String,
    path: String,
    word: &'static str,
    draft: bool,
    /// It has been in the staff folder.
    hidden: bool,
    deleted: bool,
    version: u64,
    /// No reader may see a version before this one.
    public_since: u64,
}

impl Document {
    fn text(&self) -> String {
        let Self { draft, word, version, .. } = self;
        let body = article(&self.title, &self.title);
        format!("---\ndraft: {draft}\n---\n{body}\nEdition {version} of the {word}.\n")
    }

    fn public(&self) -> bool {
        !self.draft && !self.hidden
    }

    fn shown_to(&self, staff: bool) -> bool {
        !self.deleted && (staff || self.public())
    }
}

struct Model {
    site: Site,
    rng: Rng,
    documents: Vec<Document>,
    /// The document that was at each path most recently.
    last_at: BTreeMap<String, usize>,
    /// Every pinned URI ever given, with its document's position and state at the time.
    citations: BTreeMap<String, (usize, Document)>,
}

impl Model {
    fn new(seed: u64) -> Self {
        let rules = "[tenants.docs]\npath = '.'\nstaff_only = ['office/']\n";
        let mut model = Self {
            site: Site::with(&[(CONFIG, rules)]),
            rng: Rng::with_seed(seed),
            documents: Vec::new(),
            last_at: BTreeMap::new(),
            citations: BTreeMap::new(),
        };
        // The first document is never touched, so that the pattern always matches something.
        model.create("office/fixed.md".into(), WORDS[0]);
        model
    }

    fn create(&mut self, path: String, word: &'static str) {
        let title = format!("Sheet{}", self.documents.len());
        let hidden = path.starts_with("office/");
        let document = Document { title, path, word, hidden, version: 1, ..Document::default() };
        println!("  create {document:?}");
        self.site.write(&document.path, document.text());
        self.last_at.insert(document.path.clone(), self.documents.len());
        self.documents.push(document);
    }

    fn step(&mut self) {
        let folder = self.rng.choice(FOLDERS).unwrap();
        let path = format!("{folder}{}.md", self.rng.char('p'..='s'));
        let word = self.rng.choice(WORDS).unwrap();
        let free = !self.documents.iter().any(|other| !other.deleted && other.path == path);
        let at = self.rng.usize(..self.documents.len());
        let document = &mut self.documents[at];
        let was_public = document.public();
        match self.rng.u8(..6) {
            _ if at == 0 && !free => return,
            action if free && (action == 0 || at == 0) => return self.create(path, word),
            _ if document.deleted && self.last_at[&document.path] != at => return,
            _ if document.deleted => {
                document.deleted = false;
                self.site.write(&document.path, document.text());
            }
            1 => {
                document.deleted = true;
                self.site.remove(&document.path);
            }
            2 | 3 if free => {
                self.site.rename(&document.path, &path);
                self.last_at.insert(path.clone(), at);
                document.hidden |= path.starts_with("office/");
                document.path = path;
            }
            action => {
                document.draft ^= action == 4;
                document.word = word;
                document.version += 1;
                self.site.write(&document.path, document.text());
            }
        }
        if document.public() && !was_public {
            document.public_since = document.version;
        }
        println!("  change {document:?}");
    }

    /// Learns the URI of a new document, which no other may ever have had.
    fn learn_uris(&mut self, staff: &mut Client) {
        let newest = self.documents.last().unwrap();
        if newest.uri.is_empty() {
            let uri = text(&staff.tool("read_document", json!({"uri": newest.path}))["uri"]);
            assert!(self.documents.iter().all(|other| other.uri != uri), "{uri} passed on");
            self.documents.last_mut().unwrap().uri = uri;
        }
    }

    fn check_listing_and_search(&mut self, client: &mut Client, staff: bool) {
        let shown = || self.documents.iter().filter(|document| document.shown_to(staff));
        let row = |document: &Document| {
            format!("{} {} {}", document.uri, document.path, document.version)
        };
        assert_eq!(client.list("uri path version"), sorted(shown().map(row)), "staff: {staff}");
        for word in WORDS {
            let matches = client.search(word)["matches"].take();
            let expected = sorted(shown().filter(|document| document.word == word).map(row));
            assert_eq!(
                sorted(rows(&matches, "uri path version")),
                expected,
                "{word}, staff: {staff}"
            );
            for found in items(&matches) {
                let at = self
                    .documents
                    .iter()
                    .position(|document| found["uri"] == document.uri)
                    .unwrap();
                self.citations.insert(text(&found["cite"]), (at, self.documents[at].clone()));
            }
        }
    }

    fn check_citations(&self, staff: &mut Client, reader: &mut Client) {
        for (cite, (at, then)) in &self.citations {
            let (now, whole) = (&self.documents[*at], then.text());
            let section = whole[whole.find("# ").unwrap()..].trim_end();
            assert_eq!(staff.read(cite).trim_end(), section, "{cite}");
            if !now.shown_to(false) || then.version < now.public_since {
                reader.assert_refused(cite);
            } else if then.version == now.version {
                assert_eq!(reader.read(cite).trim_end(), section, "{cite}");
            }
        }
    }
}

#[test]
fn random_changes_keep_citations_access_and_search_true_to_the_model() {
    for seed in 1..=4 {
        println!("seed {seed}");
        let mut model = Model::new(seed);
        let (mut staff, mut reader) = (model.site.staff(), model.site.reader());
        for _ in 0..STEPS {
            model.learn_uris(&mut staff);
            model.check_listing_and_search(&mut reader, false);
            model.check_listing_and_search(&mut staff, true);
            model.check_citations(&mut staff, &mut reader);
            if model.rng.u8(..6) > 0 {
                model.step();
                continue;
            }
            println!("  with one server closed and the other killed:");
            staff.close();
            drop(reader);
            model.step();
            (staff, reader) = (model.site.staff(), model.site.reader());
        }
    }
}
