//! Folders of unusual shapes, each of which strains another part of indexing and search.

use std::path::Path;

use super::{Generator, write_file};

const EDITIONS: usize = 20;
const DEPTH: usize = 12;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Every page in a folder of its own, far down.
    DeepTree,
    OneDirectory,
    /// Pages of a few lines, in several languages.
    ManyLanguages,
    HugeFiles,
    ManyEditions,
}

impl Shape {
    pub const ALL: [(&str, Self); 5] = [
        ("deep-tree", Self::DeepTree),
        ("one-directory", Self::OneDirectory),
        ("many-languages", Self::ManyLanguages),
        ("huge-files", Self::HugeFiles),
        ("many-editions", Self::ManyEditions),
    ];

    pub fn files(self) -> usize {
        if let Self::HugeFiles = self { 6 } else { 10_000 }
    }

    /// How many different pages it has, numbered from 0.
    pub fn pages(self) -> usize {
        self.files() / if let Self::ManyEditions = self { EDITIONS } else { 1 }
    }

    pub fn write(self, generator: &Generator, folder: &Path) {
        for number in 0..self.files() {
            let (path, text) = self.file(generator, number);
            write_file(&folder.join(path), &text);
        }
    }

    fn file(self, generator: &Generator, number: usize) -> (String, String) {
        let name = format!("page-{number}.md");
        match self {
            Self::DeepTree => {
                let way = (0..DEPTH).rev().map(|level| format!("part-{}/", number >> level));
                (way.collect::<String>() + "index.md", generator.text(number))
            }
            Self::OneDirectory => (name, generator.text(number)),
            Self::ManyLanguages => (name, generator.note_in_any_language(number)),
            Self::HugeFiles => (name, generator.text_of_size(number, 8 << 20)),
            Self::ManyEditions => {
                let (edition, page) = (number / self.pages(), number % self.pages());
                let text = format!("{}\nAs of release {edition}.\n", generator.text(page));
                match edition {
                    0 => (format!("docs/page-{page}.md"), text),
                    _ => (format!("versioned_docs/version-{edition}.0/page-{page}.md"), text),
                }
            }
        }
    }
}
