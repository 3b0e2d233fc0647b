//! What a dialect's rules work with: a place in the source, and ways to pass what stands there.

use foldhash::HashMap;
use memchr::memmem;

use super::marks::{FILLER, Mark, Meaning, PLACEHOLDER, Scanned};
use super::syntax::Closers;
use crate::formats::markdown::lookahead::Lookahead;
use crate::text::count_lines;

pub const MAX_TAG_BYTES: usize = 4000;
/// Further markup stays as it is written.
const MAX_MARKS: usize = 200_000;
const MAX_DEPTH: usize = 64;

pub struct Rule {
    /// What its markup starts with. Without that, it is asked at the start of each line's content.
    pub start: Option<&'static str>,
    /// A quick look at the whole source. Most documents need no rule, and are not walked.
    pub may_apply: fn(&str) -> bool,
    /// Passes the markup, or returns `None` and leaves all as it is.
    pub read: fn(&mut Scanner) -> Option<()>,
}

pub fn has(source: &str, sign: &str) -> bool {
    memmem::find(source.as_bytes(), sign.as_bytes()).is_some()
}

/// What ends a container.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending<'a> {
    Tag(&'a str),
    Component(&'a str),
    Colons,
    /// A fence at least as long.
    Fence(&'a str),
    /// A line that is indented no further.
    Margin(usize),
}

#[derive(Default)]
pub struct Scanner<'a> {
    pub source: &'a str,
    pub at: usize,
    /// The Markdown so far.
    pub kept: String,
    pub scanned: Scanned<'a>,
    pub closers: Closers,
    /// Outermost first, each with its mark's number.
    pub containers: Vec<(Ending<'a>, usize)>,
    /// The line's indentation and quote marks, as written.
    pub margin: &'a str,
    /// Where the line and its content start in `kept`.
    pub line_start: usize,
    pub content_start: usize,
    /// From here on, indentation does not mean code: for good, or until a line has none.
    pub is_mdx: bool,
    pub is_in_admonition: bool,
    pub is_in_html_table: bool,
    /// The files that MDX has imported, by their names.
    pub imports: HashMap<&'a str, &'a str>,
    /// No component's tag ends before this offset.
    pub no_tag_before: usize,
    /// The author uses the sign that starts a placeholder. A filler after it tells the two apart.
    has_own_sign: bool,
    lookahead: Lookahead,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        let (kept, has_own_sign) =
            (String::with_capacity(source.len()), has(source, PLACEHOLDER.0));
        let scanned = Scanned { has_placeholders: has_own_sign, ..Scanned::default() };
        Self { source, kept, scanned, has_own_sign, ..Self::default() }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    /// With its line end.
    pub fn rest_of_line(&self) -> &'a str {
        self.rest().split_inclusive('\n').next().unwrap_or_default()
    }

    pub fn length_of(&self, characters: &[char]) -> usize {
        self.rest().len() - self.rest().trim_start_matches(characters).len()
    }

    /// Whether the line has nothing yet but its margin.
    pub fn is_at_line_start(&self) -> bool {
        self.kept.len() == self.content_start
    }

    /// The length up to the end of the first `closer` that comes after `skipped` bytes.
    pub fn through(&mut self, skipped: usize, closer: &'static str) -> Option<usize> {
        Some(self.lookahead.end_of(closer, self.source, self.at + skipped)? - self.at)
    }

    /// Likewise within the paragraph: beyond it, an opener and a closer have met by chance.
    pub fn through_nearby(&mut self, skipped: usize, closer: &'static str) -> Option<usize> {
        let reach = self.through(1, "\n\n").unwrap_or(usize::MAX).min(MAX_TAG_BYTES);
        self.through(skipped, closer).filter(|&length| length <= reach)
    }

    pub fn keep(&mut self, length: usize) {
        let text = &self.rest()[..length];
        match self.has_own_sign {
            true => self.kept += &text.replace(PLACEHOLDER.0, &[PLACEHOLDER.0, FILLER].concat()),
            false => self.kept += text,
        }
        self.at += length;
    }

    /// Puts Markdown of one line in the place of some source.
    pub fn replace(&mut self, length: usize, markdown: &str) {
        self.kept.push_str(markdown);
        self.scanned.has_placeholders |= markdown.contains(FILLER);
        let lines = count_lines(&self.rest()[..length]);
        if lines > 0 {
            self.scanned.joined_lines.push((self.kept.len(), lines));
        }
        self.at += length;
    }

    /// Takes markup out, and leaves nothing that would change how the rest is parsed.
    pub fn remove(&mut self, length: usize) {
        let was_at_line_start = self.is_at_line_start();
        let filler = if self.would_cut_a_table(length) { FILLER } else { "" };
        self.replace(length, filler);
        if was_at_line_start {
            self.at += self.length_of(&[' ']);
        }
    }

    /// Puts a mark in the place of some source.
    pub fn mark(&mut self, length: usize, meaning: Meaning) -> Option<()> {
        self.mark_naming(length, meaning, "")
    }

    pub fn mark_naming(
        &mut self,
        length: usize,
        meaning: Meaning,
        in_names: &'a str,
    ) -> Option<()> {
        let number = Some(self.scanned.marks.len()).filter(|&number| number < MAX_MARKS)?;
        let is_unnamed = in_names.trim().is_empty() || self.is_at_line_start();
        if is_unnamed && self.stands_between_blocks(length, &meaning) {
            self.scanned.between_blocks.push((self.kept.len(), number));
            self.scanned.marks.push(Mark { meaning, written: "", in_names: "" });
            self.remove(length);
        } else {
            self.scanned.marks.push(Mark { meaning, written: &self.rest()[..length], in_names });
            self.scanned.has_placeholders = true;
            self.replace(length, &format!("{}{number}{}", PLACEHOLDER.0, PLACEHOLDER.1));
        }
        Some(())
    }

    /// The last mark lasts until its ending.
    pub fn expect(&mut self, ending: Ending<'a>) {
        if self.containers.len() == MAX_DEPTH {
            self.end_from(MAX_DEPTH - 1);
        }
        self.containers.push((ending, self.scanned.marks.len() - 1));
    }

    /// Passes the ending of a container, if one waits for it.
    pub fn end(&mut self, length: usize, ending: Ending) -> Option<()> {
        let depth = self.containers.iter().rposition(|(own, _)| *own == ending)?;
        self.end_from(depth + 1);
        let (_, opener) = self.containers.pop()?;
        self.mark(length, Meaning::End(opener))
    }

    /// Ends the container at a depth, and those in it.
    pub fn end_from(&mut self, depth: usize) {
        for (_, opener) in self.containers.drain(depth..).rev() {
            let Scanned { marks, between_blocks, .. } = &mut self.scanned;
            between_blocks.push((self.kept.len(), marks.len()));
            marks.push(Mark { meaning: Meaning::End(opener), written: "", in_names: "" });
        }
    }

    /// The next line, if nothing else follows some markup on this one.
    fn line_after(&self, length: usize) -> Option<&'a str> {
        let after = self.rest()[length..].trim_start_matches([' ', '\t']);
        after.strip_prefix('\n').or(after.is_empty().then_some(""))
    }

    fn line_before(&self) -> &str {
        self.kept[..self.line_start].strip_suffix('\n').unwrap_or_default()
    }

    /// A blank line ends a table, and in HTML makes code of its indented rest.
    fn would_cut_a_table(&self, length: usize) -> bool {
        let Some(next) = self.line_after(length).filter(|_| self.is_at_line_start()) else {
            return false;
        };
        let before = self.line_before();
        let is_in_rows = ["|", FILLER, PLACEHOLDER.1].iter().any(|end| before.ends_with(end))
            && next.trim_start_matches(' ').starts_with('|');
        is_in_rows
            || before.ends_with('|') && next.starts_with("{%")
            || self.is_in_html_table
                && !before.ends_with('\n')
                && next.starts_with([' ', '\t', '<', '{'])
    }

    fn stands_between_blocks(&self, length: usize, meaning: &Meaning) -> bool {
        let next_line = self.line_after(length);
        let after = self.rest()[length..].trim_start_matches(' ');
        match meaning {
            Meaning::Alert { .. } => true,
            _ if self.would_cut_a_table(length) => false,
            Meaning::Words(_) | Meaning::Variable(_) => {
                // A sentence that is wrapped may leave a tag alone on its line.
                let is_in_sentence = |next: &str| {
                    let next = next.trim_start_matches(' ');
                    let before = self.line_before();
                    before.ends_with(|c: char| c.is_alphanumeric() || c == ',')
                        && next.starts_with(|c: char| c.is_alphabetic() || c == '\n')
                        || before.ends_with(':') && self.kept[..self.line_start].ends_with("]:\n")
                };
                self.is_at_line_start()
                    && next_line
                        .map_or(after.starts_with("# ") || after.starts_with("##"), |next| {
                            !is_in_sentence(next)
                        })
            }
            Meaning::End(_)
                if after.starts_with(['{', '<']) && after[1..].starts_with(['{', '%', '/']) =>
            {
                true
            }
            _ => self.is_at_line_start() || next_line.is_some(),
        }
    }
}
