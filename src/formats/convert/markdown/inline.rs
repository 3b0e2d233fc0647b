//! Words, their emphasis and their links.

use anydoc::model::{Inline, LinkTarget, Style, checkbox_text};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::Writer;
use crate::formats::convert::{escape, pages};

/// What `anydoc` calls the start of a slide. A PDF's pages use the same.
const PAGE_ANCHOR: &str = "slide-";
const UNSAFE_IN_LINK: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'|')
    .add(b'{')
    .add(b'`');

pub fn page_start(page: u32) -> Inline {
    Inline::Anchor(format!("{PAGE_ANCHOR}{page}"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Paragraph,
    Heading,
    /// A table's cell, or the text of a link or note.
    OneLine,
}

enum Piece {
    Words(String, Style),
    Markup(String),
    /// What ends the line.
    LineEnd(String),
}

impl Writer {
    pub(super) fn inlines(&mut self, content: &[Inline], place: Place) -> String {
        let mut pieces = Vec::new();
        self.collect(content, place, &mut pieces);
        let (mut text, mut line, mut ending) = (String::new(), String::new(), "");
        pieces.push(Piece::LineEnd(String::new()));
        for (index, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Words(words, style) => {
                    let next = match &pieces[index + 1] {
                        Piece::Words(next, _) => next.chars().next(),
                        _ => None,
                    };
                    push_words(&mut line, words, *style, next);
                }
                Piece::Markup(markup) => {
                    // Or the link would be a picture.
                    if line.ends_with('!') && !line.ends_with("<\\!") && markup.starts_with('[') {
                        line.insert(line.len() - 1, '\\');
                    }
                    line += markup;
                }
                Piece::LineEnd(marker) => {
                    let mut finished = line.split_whitespace().collect::<Vec<_>>().join(" ");
                    line.clear();
                    match place {
                        Place::Paragraph => escape::guard_start(&mut finished),
                        Place::Heading if finished.ends_with('#') && !finished.ends_with("\\#") => {
                            finished.insert(finished.len() - 1, '\\')
                        }
                        _ => {}
                    }
                    let finished = format!("{finished} {marker}");
                    if !finished.trim().is_empty() {
                        text.extend([ending, finished.trim()]);
                        // The two spaces keep the author's line break.
                        ending = if marker.is_empty() { "  \n" } else { "\n" };
                    }
                }
            }
        }
        text
    }

    /// Joins neighbours of one style, which a word processor splits wherever it was edited.
    fn collect(&mut self, content: &[Inline], place: Place, pieces: &mut Vec<Piece>) {
        let code = Style { code: true, ..Style::PLAIN };
        for inline in content {
            let (words, style) = match inline {
                Inline::Text { text, style } if place == Place::Heading => {
                    (text.as_str(), Style { bold: false, italic: false, ..*style })
                }
                Inline::Text { text, style } => (text.as_str(), *style),
                Inline::Math(formula) => (formula.as_str(), code),
                Inline::Checkbox(is_checked) => (checkbox_text(*is_checked), Style::PLAIN),
                Inline::LineBreak if place != Place::Paragraph => (" ", Style::PLAIN),
                Inline::Link { content, target } if !is_followable(target) => {
                    self.collect(content, place, pieces);
                    continue;
                }
                other => {
                    pieces.extend(self.markup(other));
                    continue;
                }
            };
            match pieces.last_mut() {
                Some(Piece::Words(last, own)) if *own == style || words.trim().is_empty() => {
                    *last += words
                }
                _ => pieces.push(Piece::Words(words.to_owned(), style)),
            }
        }
    }

    fn markup(&mut self, inline: &Inline) -> Option<Piece> {
        match inline {
            Inline::LineBreak => Some(Piece::LineEnd(String::new())),
            Inline::Anchor(name) if self.format.has_pages() => {
                Some(Piece::LineEnd(pages::marker(name.strip_prefix(PAGE_ANCHOR)?.parse().ok()?)))
            }
            Inline::NoteRef(id) => {
                let next = self.note_numbers.len() + 1;
                let number = self.note_numbers.entry(id.clone()).or_insert(next);
                Some(Piece::Markup(format!("[^{number}]")))
            }
            Inline::Link {
                content,
                target: LinkTarget::External(to) | LinkTarget::Relative(to),
            } => {
                let shown = anydoc::model::inlines_to_plain_text(content);
                let space = |is_there| if is_there { " " } else { "" };
                let before = space(shown.starts_with(char::is_whitespace));
                let after = space(shown.ends_with(char::is_whitespace));
                let to = utf8_percent_encode(to, UNSAFE_IN_LINK).to_string().replace("%%", "%25%");
                Some(Piece::Markup(match self.inlines(content, Place::OneLine) {
                    words if words.is_empty() => before.to_owned(),
                    words => format!("{before}[{words}]({to}){after}"),
                }))
            }
            _ => None,
        }
    }
}

/// A bookmark does not survive conversion, and a path on the author's disk is not for readers.
fn is_followable(target: &LinkTarget) -> bool {
    match target {
        LinkTarget::External(to) => {
            url::Url::parse(to).is_ok_and(|url| ["http", "https", "mailto"].contains(&url.scheme()))
        }
        LinkTarget::Relative(to) => {
            !to.is_empty() && !to.starts_with('#') && !to.contains([':', '\\'])
        }
        LinkTarget::Anchor(_) => false,
    }
}

/// `next` is the character that will follow.
fn push_words(line: &mut String, words: &str, style: Style, next: Option<char>) {
    let words = words.replace(char::is_whitespace, " ");
    let core = words.trim();
    line.extend(words.starts_with(' ').then_some(' '));
    // Markdown's emphasis is dependable only between words.
    let stands_apart = !line.ends_with(|c: char| c.is_alphanumeric() || "*~`".contains(c))
        && (words.ends_with(' ') || !next.is_some_and(char::is_alphanumeric));
    let has_emphasis = stands_apart && core.contains(char::is_alphanumeric);
    let signs = [
        (style.strike && !core.is_empty(), "~~"),
        (style.bold && has_emphasis, "**"),
        (style.italic && has_emphasis, "*"),
    ];
    let signs = signs.iter().filter(|(is_on, _)| *is_on).map(|(_, sign)| *sign);
    line.extend(signs.clone());
    // A bar would end a table's cell even in code.
    let fits_code_span = |c: char| !c.is_control() && !"`|".contains(c);
    if style.code && !core.is_empty() && core.chars().all(fits_code_span) && !line.ends_with('`') {
        line.extend(["`", core, "`"]);
    } else {
        escape::push(line, core);
    }
    line.extend(signs.rev());
    line.extend(words.ends_with(' ').then_some(' '));
}
