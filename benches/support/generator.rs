//! Seeded corpora, and questions to ask of them.

use std::f64::consts::TAU;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread;

use fastrand::Rng;

use super::language::{Language, OTHER_FUNCTION_WORDS};
use super::page::Page;
use super::workspace::write_file;

const SEED: u64 = 0x5EED;
const AREAS: [&str; 5] = ["guides", "reference", "policies", "runbooks", "support"];
const DOCUMENTS_IN_A_FOLDER: usize = 40;
const CHINESE_ONE_IN: usize = 50;
const STAFF_ONLY_ONE_IN: usize = 10;
const MEAN_BYTES: f64 = 5_000.0;
/// The standard deviation of a size's logarithm: most pages are short, and a few pass 50 KB.
const SIZE_SPREAD: f64 = 0.9;

/// An endless series of documents. Each depends on its number alone, so they can be written in
/// parallel, and a question about one needs no corpus in memory.
pub struct Generator {
    english: Language,
    chinese: Language,
    others: [Language; OTHER_FUNCTION_WORDS.len()],
}

impl Generator {
    pub fn seeded() -> Self {
        let mut rng = Rng::with_seed(SEED);
        Self {
            english: Language::english(&mut rng),
            chinese: Language::chinese(&mut rng),
            others: OTHER_FUNCTION_WORDS.map(|words| Language::spaced(&mut rng, words, 10_000)),
        }
    }

    /// Writes the documents with these numbers below `folder`, on every core.
    pub fn write(&self, folder: &Path, numbers: Range<usize>) {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for first in 0..threads {
                let share = numbers.clone().skip(first).step_by(threads);
                scope.spawn(move || {
                    for number in share {
                        write_file(&folder.join(self.path(number)), &self.text(number));
                    }
                });
            }
        });
    }

    pub fn path(&self, number: usize) -> PathBuf {
        let folder = number / DOCUMENTS_IN_A_FOLDER;
        let (area, shelf) = (AREAS[folder % AREAS.len()], folder / 100);
        let name = self.page(number).title_words().join("-");
        format!("{area}/shelf-{shelf}/topic-{folder}/{name}-{number}.md").into()
    }

    pub fn text(&self, number: usize) -> String {
        self.text_of_size(number, log_normal_size(&mut rng_of(number)))
    }

    pub fn text_of_size(&self, number: usize, bytes: usize) -> String {
        let staff_only = number % STAFF_ONLY_ONE_IN == 1;
        self.page(number).markdown(bytes, staff_only)
    }

    /// A few lines. Every other one is in a language that the other documents lack.
    pub fn note_in_any_language(&self, number: usize) -> String {
        let page = match number % 2 {
            0 => self.page(number),
            _ => Page::new(&self.others[number / 2 % self.others.len()], rng_of(number)),
        };
        page.markdown(0, false)
    }

    /// A question about each English document among `numbers`.
    pub fn english_questions(&self, numbers: Range<usize>) -> impl Iterator<Item = String> {
        self.questions(numbers.filter(|&number| !is_chinese(number)))
    }

    /// A question about each Chinese document among `numbers`.
    pub fn chinese_questions(&self, numbers: Range<usize>) -> impl Iterator<Item = String> {
        self.questions(numbers.filter(|&number| is_chinese(number)))
    }

    fn questions(&self, numbers: impl Iterator<Item = usize>) -> impl Iterator<Item = String> {
        numbers.map(|number| self.page(number).question())
    }

    fn page(&self, number: usize) -> Page<'_> {
        let language = if is_chinese(number) { &self.chinese } else { &self.english };
        // Forked, so that the topic does not follow from the same draws as the size.
        Page::new(language, rng_of(number).fork())
    }
}

fn is_chinese(number: usize) -> bool {
    number % CHINESE_ONE_IN == CHINESE_ONE_IN - 1
}

fn rng_of(number: usize) -> Rng {
    Rng::with_seed(SEED + number as u64).fork()
}

fn log_normal_size(rng: &mut Rng) -> usize {
    // The Box-Muller transform makes a normal variable from two uniform ones.
    let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
    (MEAN_BYTES * (SIZE_SPREAD * (normal - SIZE_SPREAD / 2.0)).exp()) as usize
}
