//! The texts and the questions of a run.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::support::{Generator, Request, Workspace, write_file};

const GENERATED_DOCUMENTS: usize = 5000;
const GENERATED_QUESTIONS: usize = 300;

pub struct Corpus {
    pub texts: Vec<String>,
    pub searches: Vec<Request>,
}

#[derive(Deserialize)]
struct Question {
    query: String,
}

impl Corpus {
    pub fn generated() -> Self {
        let generator = Generator::seeded();
        let texts = (0..GENERATED_DOCUMENTS).map(|number| generator.text(number));
        Self::new(texts, generator.english_questions(0..GENERATED_QUESTIONS))
    }

    pub fn of_folder(folder: &Path) -> Self {
        let read = |path: &Path| {
            fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        };
        let mut walk = ignore::WalkBuilder::new(folder.join("docs"));
        let entries = walk.standard_filters(false).sort_by_file_path(Path::cmp).build();
        let paths = entries.map(|entry| entry.expect("list FOLDER/docs").into_path());
        let pages = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
        let questions = read(&folder.join("queries.jsonl"));
        let query = |line| serde_json::from_str::<Question>(line).expect("a question").query;
        Self::new(pages.map(|path| read(&path)), questions.lines().map(query))
    }

    fn new(texts: impl Iterator<Item = String>, questions: impl Iterator<Item = String>) -> Self {
        let searches = questions.map(|question| Request::search(&question)).collect();
        Self { texts: texts.collect(), searches }
    }

    /// Puts each text in the folder for its number, under a name that ends in that number.
    pub fn write(&self, workspace: &Workspace, folder: impl Fn(usize) -> String) -> Vec<PathBuf> {
        let place = |(number, text): (usize, &String)| {
            let file = workspace.docs().join(format!("{}/page-{number}.md", folder(number)));
            write_file(&file, text);
            file
        };
        self.texts.iter().enumerate().map(place).collect()
    }
}
