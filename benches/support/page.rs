//! Writes one Markdown document about one topic.

use fastrand::Rng;

use super::language::{Language, pick};

const TAGS: [&str; 6] = ["billing", "security", "setup", "api", "faq", "legal"];
const TOPIC_WORDS: usize = 12;

/// A document in the making. Its topic words recur in its title, headings and text.
pub struct Page<'a> {
    language: &'a Language,
    topic: [&'a str; TOPIC_WORDS],
    rng: Rng,
}

impl<'a> Page<'a> {
    pub fn new(language: &'a Language, mut rng: Rng) -> Self {
        let topic = std::array::from_fn(|_| language.topic_word(&mut rng));
        Self { language, topic, rng }
    }

    pub fn title_words(&self) -> &[&'a str] {
        &self.topic[..3]
    }

    /// What someone who needs this page might ask: some of its topic, among other words.
    pub fn question(mut self) -> String {
        let words = [
            self.language.function_word(&mut self.rng),
            self.topic_word(),
            self.language.content_word(&mut self.rng),
            self.language.function_word(&mut self.rng),
            self.topic_word(),
            self.language.function_word(&mut self.rng),
            self.language.content_word(&mut self.rng),
            self.topic_word(),
        ];
        capitalize(words.join(self.language.space)) + "?"
    }

    /// The document, ending with the block that takes it past `bytes`.
    pub fn markdown(mut self, bytes: usize, staff_only: bool) -> String {
        let introduction = self.paragraph();
        let mut text = format!(
            "---\ntags: [{}, {}]\n{}---\n\n# {}\n\n{introduction}\n",
            pick(&mut self.rng, &TAGS),
            self.topic[0],
            if staff_only { "access: staff\n" } else { "" },
            capitalize(self.title_words().join(self.language.space)),
        );
        while text.len() < bytes {
            text.push('\n');
            text.push_str(&self.block());
            text.push('\n');
        }
        text
    }

    fn block(&mut self) -> String {
        match self.rng.u8(..100) {
            0..18 => format!("## {}\n\n{}", self.heading(), self.paragraph()),
            18..26 => format!("### {}\n\n{}", self.heading(), self.paragraph()),
            26..40 => self.lines(|page| format!("- {}", page.phrase(9))),
            40..45 => {
                format!("| Name | Limit | Meaning |\n|---|---|---|\n{}", self.lines(Self::row))
            }
            45..52 => format!("```python\n{}\n```", self.lines(Self::statement)),
            _ => self.paragraph(),
        }
    }

    fn heading(&mut self) -> String {
        let words = [self.topic_word(), self.language.content_word(&mut self.rng)];
        capitalize(words.join(self.language.space))
    }

    fn lines(&mut self, line: fn(&mut Self) -> String) -> String {
        let lines: Vec<_> = (0..self.rng.usize(3..8)).map(|_| line(self)).collect();
        lines.join("\n")
    }

    fn row(&mut self) -> String {
        format!("| {} | {} | {} |", self.topic_word(), self.rng.u16(..), self.phrase(6))
    }

    fn statement(&mut self) -> String {
        format!("{} = load(\"{}\")", self.topic_word(), self.identifier())
    }

    fn paragraph(&mut self) -> String {
        let mut paragraph = String::new();
        for _ in 0..self.rng.usize(1..6) {
            let words = self.rng.usize(6..24);
            paragraph.push_str(&self.phrase(words));
            paragraph.push_str(self.language.full_stop);
        }
        paragraph.truncate(paragraph.trim_end().len());
        paragraph
    }

    fn phrase(&mut self, words: usize) -> String {
        let mut phrase = self.language.function_word(&mut self.rng).to_owned();
        for _ in 1..words {
            phrase.push_str(self.language.space);
            match self.rng.u8(..100) {
                0 => phrase.push_str(&format!("`{}`", self.identifier())),
                1 => phrase.push_str(&format!("[{0}](../{0}.md)", self.topic_word())),
                2 => phrase.push_str(&format!("**{}**", self.topic_word())),
                3..15 => phrase.push_str(self.topic_word()),
                15..55 => phrase.push_str(self.language.function_word(&mut self.rng)),
                _ => phrase.push_str(self.language.content_word(&mut self.rng)),
            }
        }
        capitalize(phrase)
    }

    fn identifier(&mut self) -> String {
        let (first, second) = (self.topic_word(), self.topic_word());
        match self.rng.u8(..5) {
            0 => format!("{first}_{second}"),
            1 => format!("{first}{}", capitalize(second.to_owned())),
            2 => format!("--{first}-{second}"),
            3 => format!("OPS-{:04}", self.rng.u16(..10_000)),
            _ => format!("2.{}.{}", self.rng.u8(..30), self.rng.u8(..10)),
        }
    }

    fn topic_word(&mut self) -> &'a str {
        pick(&mut self.rng, &self.topic)
    }
}

fn capitalize(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
