//! An indexed corpus, with things to ask of it, for the benchmarks that change nothing.

use std::cell::OnceCell;

use serde_json::Value;

use crate::corpus::Corpus;
use crate::support::{Client, Request, Workspace};

const MAX_SAMPLES: usize = 500;

/// Each part is built on first use, so that running one benchmark does not prepare them all.
pub struct Fixture<'a> {
    pub corpus: &'a Corpus<'a>,
    workspace: OnceCell<Workspace>,
    questions: OnceCell<Vec<String>>,
    citations: OnceCell<Vec<Citation>>,
}

/// A search match that lies in a section, from which every URI form can be made.
pub struct Citation {
    pub uri: String,
    pub title: String,
    pub path: String,
    /// `{uri}/versions/{version}`
    pub pinned_uri: String,
    pub section: String,
}

impl<'a> Fixture<'a> {
    pub fn new(corpus: &'a Corpus<'a>) -> Self {
        Self {
            corpus,
            workspace: OnceCell::new(),
            questions: OnceCell::new(),
            citations: OnceCell::new(),
        }
    }

    pub fn workspace(&self) -> &Workspace {
        self.workspace.get_or_init(|| {
            let workspace = self.corpus.copy();
            workspace.update_index();
            workspace
        })
    }

    pub fn serve(&self) -> Client {
        self.workspace().serve(&[])
    }

    pub fn question(&self, turn: usize) -> &str {
        let questions = self.questions();
        &questions[turn % questions.len()]
    }

    pub fn citation(&self, turn: usize) -> &Citation {
        let citations = self.citations.get_or_init(|| self.find_citations());
        &citations[turn % citations.len()]
    }

    fn questions(&self) -> &[String] {
        self.questions.get_or_init(|| match self.corpus {
            Corpus::Generated { generator, documents } => {
                generator.english_questions(0..*documents).take(MAX_SAMPLES).collect()
            }
            Corpus::Shaped { generator, shape, .. } => {
                generator.english_questions(0..shape.pages()).take(MAX_SAMPLES).collect()
            }
            Corpus::Folder(_) => self.questions_from_titles(),
        })
    }

    fn questions_from_titles(&self) -> Vec<String> {
        let read = self.serve().ask(&Request::resource("docs://index"));
        let catalogue: Vec<Value> = serde_json::from_str(text(&read["contents"][0], "text"))
            .expect("the catalogue is a list");
        assert!(!catalogue.is_empty(), "the folder has no public documents");
        let spread = catalogue.iter().step_by(catalogue.len().div_ceil(MAX_SAMPLES));
        spread.map(|entry| format!("What should I know about {}?", text(entry, "title"))).collect()
    }

    fn find_citations(&self) -> Vec<Citation> {
        let mut client = self.serve();
        let best_in_a_section = |question: &String| {
            let search = Request::search(question);
            client.ask_for_list(&search, "matches").iter().find_map(Citation::of_match)
        };
        let citations: Vec<_> = self.questions().iter().filter_map(best_in_a_section).collect();
        assert!(!citations.is_empty(), "no question found a section");
        citations
    }
}

impl Citation {
    fn of_match(found: &Value) -> Option<Self> {
        let (pinned_uri, section) = text(found, "cite").rsplit_once("/sections/")?;
        Some(Self {
            uri: text(found, "uri").to_owned(),
            title: text(found, "title").to_owned(),
            path: text(found, "path").to_owned(),
            pinned_uri: pinned_uri.to_owned(),
            section: section.to_owned(),
        })
    }

    pub fn doc_id(&self) -> &str {
        self.uri.rsplit('/').next().unwrap_or_default()
    }
}

fn text<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_else(|| panic!("no text called {field} in {object}"))
}
