//! Removes what site generators and note apps add to Markdown and never show: Hugo and Liquid
//! tags, MDX imports and components, directives, callout marks and comments.
//!
//! This must come before parsing, since a tag can hide or break any Markdown. Code is left alone,
//! every line keeps its number, and what is not clearly markup stays.

use std::borrow::Cow;

use foldhash::HashMap;
use memchr::memmem;

use super::indentation::Indentation;
use super::{dialects, html};
use crate::text::count_lines;

const SIGNS: [&str; 12] =
    ["{{", "{%", "{/*", "{:", "%%", ":::", "[!", "!!! ", "??? ", "==", "<!--", "import "];
const MAX_TAG_BYTES: usize = 4000;

/// For plain text. Where indentation does not mean code, there is none left.
pub fn strip(source: &str, is_mdx: bool) -> Cow<'_, str> {
    stripped(source, is_mdx).map_or(source.into(), |done| done.kept.into())
}

/// For a page, on which lists nest and code has its shape.
pub fn strip_keeping_shape(source: &str, is_mdx: bool) -> Cow<'_, str> {
    stripped(source, is_mdx)
        .map_or(source.into(), |done| done.indentation.restore(&done.kept).into())
}

/// `None` if there is nothing to remove.
fn stripped(source: &str, is_mdx: bool) -> Option<Stripper<'_>> {
    if !is_mdx
        && !SIGNS.iter().any(|sign| memmem::find(source.as_bytes(), sign.as_bytes()).is_some())
    {
        return None;
    }
    let kept = String::with_capacity(source.len());
    let mut stripper = Stripper {
        source,
        is_mdx,
        at: 0,
        kept,
        indentation: Indentation::default(),
        found: HashMap::default(),
        no_tag_before: 0,
        is_in_admonition: false,
        is_in_container: false,
        may_start_code: true,
    };
    while stripper.at < source.len() {
        stripper.line();
    }
    Some(stripper)
}

struct Stripper<'a> {
    source: &'a str,
    is_mdx: bool,
    at: usize,
    kept: String,
    indentation: Indentation<'a>,
    /// Where each closer was last found, so that a run of unclosed openers costs one search.
    found: HashMap<&'static str, usize>,
    /// Likewise for the end of a component's tag.
    no_tag_before: usize,
    /// MkDocs indents what stands in one.
    is_in_admonition: bool,
    /// The last line that was not indented opened a list item or an element, in which indentation is no code.
    is_in_container: bool,
    /// An indented line would start or go on with a block of code.
    may_start_code: bool,
}

impl<'a> Stripper<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        self.rest().split_inclusive('\n').next().unwrap_or_default()
    }

    fn keep(&mut self, length: usize) {
        self.kept.push_str(&self.rest()[..length]);
        self.at += length;
    }

    /// Puts `shown` in the place of some text, and keeps its line ends.
    fn replace(&mut self, length: usize, shown: &str) {
        self.kept.push_str(shown);
        self.kept.extend((0..count_lines(&self.rest()[..length])).map(|_| '\n'));
        self.at += length;
    }

    fn length_of(&self, characters: &[char]) -> usize {
        self.rest().len() - self.rest().trim_start_matches(characters).len()
    }

    /// The length up to the end of the first `closer` that comes after `skipped` bytes.
    fn through(&mut self, skipped: usize, closer: &'static str) -> Option<usize> {
        let from = self.at + skipped;
        let found = self.found.entry(closer).or_default();
        if *found < from {
            *found = self.source[from..].find(closer).map_or(usize::MAX, |offset| from + offset);
        }
        Some(found.checked_add(closer.len())? - self.at)
    }

    /// Likewise within the paragraph: beyond it, an opener and a closer have met by chance.
    fn through_nearby(&mut self, skipped: usize, closer: &'static str) -> Option<usize> {
        let reach = self.through(1, "\n\n").unwrap_or(usize::MAX).min(MAX_TAG_BYTES);
        self.through(skipped, closer).filter(|&length| length <= reach)
    }

    /// Passes a line's indentation and quote marks. Returns the indentation if it is taken out,
    /// as it is where it does not mean code.
    fn margin(&mut self) -> Option<&'a str> {
        self.is_in_admonition &= self.rest().starts_with([' ', '\t', '\n']);
        let taken = (self.is_mdx || self.is_in_admonition)
            .then(|| &self.rest()[..self.length_of(&[' ', '\t'])]);
        self.at += taken.map_or(0, str::len);
        self.keep(self.length_of(&[' ', '\t', '>']));
        taken
    }

    /// To be asked at the start of each line.
    fn is_indented_code(&mut self) -> bool {
        let line = self.rest_of_line();
        let is_blank = line.trim_ascii().is_empty();
        if !is_blank && !line.starts_with([' ', '\t']) {
            self.is_in_container = line.starts_with(['<', '{'])
                || dialects::without_list_marker(line).len() < line.len();
        }
        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        let is_code = is_indented
            && self.may_start_code
            && !(self.is_mdx || self.is_in_admonition || self.is_in_container);
        self.may_start_code = is_blank || is_code;
        is_code
    }

    fn line(&mut self) {
        if self.is_indented_code() {
            return self.keep(self.rest_of_line().len());
        }
        let (start, offset, whole) = (self.at, self.kept.len(), self.rest_of_line());
        match self.margin() {
            Some(margin) => self.indentation.line(offset, margin, &whole[margin.len()..]),
            None => self.indentation.end_lists(),
        }
        let line = self.rest_of_line();
        if let Some(fence) = dialects::fence(dialects::without_list_marker(line)) {
            self.fenced_code(fence, self.source[start..self.at].contains('>'));
        } else if let Some(length) =
            (self.at == start).then(|| dialects::module_length(self.rest(), self.is_mdx)).flatten()
        {
            self.replace(length, "");
        } else if let Some(label) =
            dialects::admonition_label(line.trim_end(), self.source[start..self.at].contains('>'))
        {
            self.is_in_admonition |= line.starts_with(['!', '?', '=']);
            self.replace(line.len(), label);
        } else {
            self.inline();
        }
    }

    fn fenced_code(&mut self, opener: &str, is_quoted: bool) {
        let is_in_item = self.is_in_container
            && !self.is_mdx
            && !(self.is_at_line_start() && self.rest().starts_with(opener));
        self.keep(self.rest_of_line().len());
        while self.at < self.source.len() {
            // The end of a quote or a list item ends the code in it.
            let next = self.rest_of_line();
            if is_quoted && !next.trim_start().starts_with('>')
                || is_in_item && !next.starts_with([' ', '\t', '\n', '`', '~'])
            {
                break;
            }
            let offset = self.kept.len();
            let margin = self.margin();
            let line = self.rest_of_line();
            self.keep(line.len());
            let is_closer = dialects::fence(line)
                .is_some_and(|closer| closer.starts_with(opener) && closer == line.trim_end());
            if let Some(margin) = margin {
                self.indentation.code(offset, if is_closer { "" } else { margin });
            }
            if is_closer {
                break;
            }
        }
    }

    /// Passes the rest of a line, and of any markup that starts on it.
    fn inline(&mut self) {
        while let Some(offset) = self.rest().bytes().position(|byte| b"\n`\\{%<=".contains(&byte)) {
            self.keep(offset);
            match self.rest().as_bytes() {
                [b'\n', ..] => return self.keep(1),
                [b'\\', b'`' | b'{' | b'%' | b'<' | b'\\', ..] => self.keep(2),
                [b'`', ..] => self.code_span(),
                _ => self.markup().unwrap_or_else(|| self.keep(1)),
            }
        }
        self.keep(self.rest().len());
    }

    /// Passes the markup that starts here, if any does.
    fn markup(&mut self) -> Option<()> {
        match self.rest().as_bytes() {
            [b'<', b'!', b'-', b'-', ..] => self.html_comment(),
            [b'{', b'/', b'*', ..] => self.through(3, "*/}").map(|length| self.remove(length)),
            [b'%', b'%', ..] => self.obsidian_comment(),
            [b'=', b'=', ..] => self.highlight(),
            [b'{', b'{', ..] => self.through_nearby(2, "}}").map(|length| self.tag(length)),
            [b'{', b'%', ..] => self.through_nearby(2, "%}").map(|length| self.tag(length)),
            [b'{', next, ..] if *next == b':' || self.is_mdx => {
                dialects::braces_length(self.rest()).map(|length| self.remove(length))
            }
            [b'<', ..] if self.is_mdx => self.component(),
            _ => None,
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.kept.is_empty() || self.kept.ends_with('\n')
    }

    /// Takes markup out, and leaves nothing that would change how the rest is parsed.
    fn remove(&mut self, length: usize) {
        self.replace(length, "");
        if self.is_at_line_start() {
            self.replace(self.length_of(&[' ']), "");
            // A blank line would end a table.
            if self.kept.ends_with("|\n") && self.rest().starts_with('\n') {
                self.kept.push_str("| |");
            }
        }
    }

    fn code_span(&mut self) {
        let ticks = self.length_of(&['`']);
        let closer =
            ["`", "``"].get(ticks - 1).and_then(|closer| self.through_nearby(ticks, closer));
        self.keep(closer.unwrap_or(ticks));
    }

    /// Only one that starts a line, or stands in an element, can run over blank lines.
    fn html_comment(&mut self) -> Option<()> {
        let before = self.kept[self.kept.floor_char_boundary(self.kept.len().saturating_sub(80))..]
            .trim_end_matches([' ', '\t']);
        let is_block = before.is_empty() || before.ends_with(['\n', '>']);
        let length = if is_block { self.through(4, "-->") } else { self.through_nearby(4, "-->") };
        length.map(|length| self.remove(length))
    }

    fn obsidian_comment(&mut self) -> Option<()> {
        let is_block = self.is_at_line_start() && self.rest().starts_with("%%\n");
        // In `100%% sure` the signs are text.
        let is_in_word = self.kept.ends_with(|c: char| !c.is_whitespace());
        let length = if is_block { self.through(2, "%%") } else { self.through_nearby(2, "%%") };
        // In `%%time or %%bash` both open something.
        let is_closer = |&length: &usize| !self.rest()[length..].starts_with(char::is_alphanumeric);
        length.filter(is_closer).filter(|_| !is_in_word).map(|length| self.remove(length))
    }

    /// `==marked==`, and not `a == b`.
    fn highlight(&mut self) -> Option<()> {
        let length = self
            .through_nearby(2, "==")
            .filter(|_| !self.kept.ends_with(|c: char| c.is_alphanumeric() || c == '='))?;
        let marked = &self.rest()[2..length - 2];
        let is_marked = marked.starts_with(char::is_alphanumeric)
            && !marked.ends_with(' ')
            && !marked.contains('\n');
        is_marked.then(|| self.replace(length, marked))
    }

    /// A tag of Hugo or Liquid.
    fn tag(&mut self, length: usize) {
        let (name, arguments) = dialects::tag_parts(&self.rest()[..length]);
        let is_hugo = self.rest().starts_with("{{");
        let block_end = |this: &mut Self, liquid, hugo| {
            let named = this.through(length, if is_hugo { hugo } else { liquid })?;
            let start = this.rest()[..named]
                .rfind(if is_hugo { "{{" } else { "{%" })
                .filter(|&start| start >= length)?;
            Some((start, this.through(named, if is_hugo { "}}" } else { "%}" })?))
        };
        let block = match name {
            "comment" => block_end(self, "endcomment", "/comment"),
            "raw" => block_end(self, "endraw", "/raw"),
            "highlight" => block_end(self, "endhighlight", "/highlight"),
            _ => None,
        };
        match (name, block) {
            ("comment", Some((_, end))) => self.remove(end),
            (_, Some((content_end, end))) => {
                let is_fenced = name == "highlight" && self.rest()[length..].starts_with('\n');
                let edge = if is_fenced { "~~~~~~" } else { "" };
                self.replace(length, edge);
                self.keep(content_end - length);
                self.replace(end - content_end, edge);
            }
            // A link needs some destination, and emphasis some text.
            _ if ["]:", "]: ", "]:\n"].iter().any(|end| self.kept.ends_with(end)) => {
                self.replace(length, "#")
            }
            _ if self.kept.ends_with(['*', '['])
                && self.rest()[length..].starts_with(['*', ']']) =>
            {
                self.replace(length, "…")
            }
            _ if let Some(label) =
                dialects::component_label(&self.rest()[..length]).filter(|_| is_hugo) =>
            {
                self.replace(length, label)
            }
            _ => match dialects::shown_argument(arguments)
                .filter(|_| self.kept.ends_with(' ') && !self.kept.ends_with("  "))
            {
                Some(shown) => self.replace(length, shown),
                None => self.remove(length),
            },
        }
    }

    /// An MDX component's tag.
    fn component(&mut self) -> Option<()> {
        let name = self.rest()[1..].strip_prefix('/').unwrap_or(&self.rest()[1..]);
        if self.at < self.no_tag_before
            || !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '>')
        {
            return None;
        }
        let near = &self.rest()[..self.rest().floor_char_boundary(MAX_TAG_BYTES)];
        let Some(length) = html::tag_length(near) else {
            self.no_tag_before = self.at + near.len();
            return None;
        };
        let tag = &near[..length];
        // Plain HTML is left to the renderer, unless it has values in braces.
        if name.starts_with(|c: char| c.is_ascii_lowercase()) && !tag.contains("={") {
            self.keep(length);
        } else if let Some(label) = dialects::component_label(tag) {
            self.replace(length, &format!("{label} "));
        } else {
            self.remove(length);
        }
        Some(())
    }
}
