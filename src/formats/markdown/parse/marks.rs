//! What the marks of dialects are in the tree.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{OPTIONS, Reader};
use crate::formats::html;
use crate::formats::markdown::dialects::{FILLER, Meaning, Piece, Words};
use crate::formats::tree::{Element, Handle, LinkKind, Target};

impl Reader<'_> {
    /// Takes in the marks between blocks, up to an offset.
    pub fn marks_before(&mut self, offset: usize) {
        while let [(at, number), later @ ..] = self.between_blocks
            && *at < offset
        {
            self.between_blocks = later;
            self.tree.move_to(self.lines.before(*at));
            self.mark(*number, false);
        }
    }

    /// Text that may hold placeholders.
    pub fn prose(&mut self, text: &str) {
        if !self.scanned.has_placeholders {
            return self.own_words(text);
        }
        for piece in self.scanned.pieces(text) {
            match piece {
                Piece::Text(text) => self.own_words(text),
                Piece::Mark(number) => {
                    if self.unnamed == 0 {
                        self.tree.name(self.scanned.marks[number].in_names);
                    }
                    self.mark(number, true);
                }
            }
        }
    }

    /// Text that is no part of a section's name.
    pub fn unnamed_prose(&mut self, text: &str) {
        self.unnamed += 1;
        self.prose(text);
        self.unnamed -= 1;
    }

    /// In code, markup is shown as it is written.
    pub fn code(&mut self, text: &str) {
        if !self.scanned.has_placeholders {
            return self.own_words(text);
        }
        for piece in self.scanned.pieces(text) {
            self.own_words(match piece {
                Piece::Text(text) => text,
                Piece::Mark(number) => self.scanned.marks[number].written,
            });
        }
    }

    /// Where an address leads once its tags are filled in. `None` if that cannot be told.
    pub fn target(&self, written: &str) -> Option<Target> {
        let mut target = Target::new(LinkKind::Url, "");
        for piece in self.scanned.pieces(written) {
            match piece {
                Piece::Text(text) => target.address += text,
                Piece::Mark(number) => match &self.scanned.marks[number].meaning {
                    Meaning::Words(Words { link: Some(link), .. }) => {
                        target.kind = link.kind;
                        target.address += &link.address;
                    }
                    Meaning::Variable(name) if target.address.is_empty() && is_site_root(name) => {
                        target.kind = LinkKind::File
                    }
                    _ => return None,
                },
            }
        }
        (target.kind == LinkKind::Url || !target.address.is_empty()).then_some(target)
    }

    pub fn open_image(&mut self, written: &str) -> Handle {
        let file = self.target(written);
        self.tree.open_image(file.as_ref())
    }

    pub fn words(&mut self, words: &Words) {
        self.image(words);
        let link = self.open_link_of(words);
        self.tree.show(&words.text);
        self.tree.close(link);
    }

    /// One line, whatever it starts with. Of its HTML, only the words count.
    pub fn inline_markdown(&mut self, markdown: &str, show: fn(&mut Self, &str)) {
        self.unnamed += 1;
        let (line, mut opened) = ([FILLER, " ", markdown.trim()].join(""), Vec::new());
        if markdown.starts_with(char::is_whitespace) {
            self.tree.show(" ");
        }
        let is_markup = |tag: html::Tag| html::is_known(&tag.name) && markdown.contains("</");
        let line = line.replace('\n', " ");
        for (event, bytes) in Parser::new_ext(&line, OPTIONS).into_offset_iter() {
            match event {
                Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                    if !line[bytes.start..].starts_with("~~") =>
                {
                    self.tree.show("~")
                }
                Event::InlineHtml(tag) if html::Tag::bare(&tag).is_some_and(is_markup) => {}
                Event::Text(text) | Event::InlineHtml(text) => {
                    show(self, text.strip_prefix(FILLER).map_or(&text, str::trim_start))
                }
                Event::Code(code) => {
                    let handle = self.tree.open(Element::Code);
                    self.code(&code);
                    self.tree.close(handle);
                }
                Event::Start(tag) => opened.push(match tag {
                    Tag::Emphasis => self.tree.open(Element::Emphasis),
                    Tag::Strong => self.tree.open(Element::Strong),
                    Tag::Strikethrough => self.tree.open(Element::Struck),
                    Tag::Image { dest_url, .. } => self.open_image(&dest_url),
                    Tag::Link { dest_url, .. } if let Some(target) = self.target(&dest_url) => {
                        self.tree.open_link(target.kind, &target.address)
                    }
                    _ => Handle::default(),
                }),
                Event::End(_) => self.tree.close(opened.pop().unwrap_or_default()),
                _ => {}
            }
        }
        if markdown.ends_with(char::is_whitespace) {
            self.tree.show(" ");
        }
        self.unnamed -= 1;
    }

    fn own_words(&mut self, text: &str) {
        if self.unnamed == 0 { self.tree.text(text) } else { self.tree.show(text) }
    }

    fn mark(&mut self, number: usize, is_in_line: bool) {
        let marks = &self.scanned.marks;
        let handle = match &marks[number].meaning {
            Meaning::Nothing => return,
            Meaning::Anchor(name) => return self.tree.anchor(name),
            Meaning::Words(words) => return self.words_in(is_in_line, words),
            Meaning::Variable(name) => {
                return self.words_in(is_in_line, &Words::new(format!("[{name}]")));
            }
            Meaning::Panel { label, .. } | Meaning::Alert { label, .. }
                if self.tree.is_in_heading() =>
            {
                return self.words(label);
            }
            Meaning::Alert { panel, label } => {
                let is_panel = self.tree.recast_quote(Element::Panel(*panel));
                return self
                    .label(if is_panel { Element::Label } else { Element::Paragraph }, label);
            }
            Meaning::Panel { panel, label, more, is_empty } => {
                let handle = self.tree.open(Element::Panel(*panel));
                self.label(Element::Label, label);
                self.words_in(false, more);
                if *is_empty {
                    return self.tree.close(handle);
                }
                handle
            }
            Meaning::Span(words) => {
                self.image(words);
                self.open_link_of(words)
            }
            Meaning::End(opener) => return self.end_mark(*opener),
        };
        self.opened_by_marks.insert(number, handle);
    }

    fn end_mark(&mut self, opener: usize) {
        let Some(handle) = self.opened_by_marks.remove(&opener) else { return };
        let opener = &self.scanned.marks[opener];
        match &opener.meaning {
            Meaning::Span(Words { text, .. }) if text.is_empty() => {}
            Meaning::Span(words) if opener.written.is_empty() => {
                self.words_in(false, &Words::new(&words.text))
            }
            Meaning::Span(words) => self.tree.show(&format!(" ({})", words.text)),
            _ => {}
        }
        self.tree.close(handle);
    }

    fn words_in(&mut self, is_in_line: bool, words: &Words) {
        let is_paragraph = !is_in_line && !words.is_empty() && !self.tree.is_in_heading();
        let paragraph = is_paragraph.then(|| self.tree.open(Element::Paragraph));
        self.words(words);
        self.tree.close(paragraph.unwrap_or_default());
    }

    fn label(&mut self, element: Element, words: &Words) {
        if words.is_empty() {
            return;
        }
        let label = self.tree.open(element);
        self.open_link_of(words);
        match words.text.contains(['*', '`', '[', '&', '<', '\\']) {
            // A label holds no placeholders. One that it spelt out could be its own.
            true => self.inline_markdown(&words.text, Self::own_words),
            false => self.tree.show(&words.text),
        }
        self.tree.close(label);
    }

    fn image(&mut self, words: &Words) {
        if let Some((description, file)) = &words.image {
            let image = self.tree.open_image(file.as_ref());
            self.tree.show(description);
            self.tree.close(image);
        }
    }

    fn open_link_of(&mut self, words: &Words) -> Handle {
        let link = words.link.as_ref();
        link.map(|link| self.tree.open_link(link.kind, &link.address)).unwrap_or_default()
    }
}

/// As `site.baseurl` is.
fn is_site_root(variable: &str) -> bool {
    let variable = variable.to_lowercase();
    ["base", "root", "site.url", "prefix"].iter().any(|word| variable.contains(word))
}
