//! Removes what site generators and note apps add to Markdown and never show: Hugo and Liquid
//! tags, MDX imports and components, directives, callout marks and their comments.
//!
//! Code is left alone, and every line keeps its number.

use std::borrow::Cow;

use memchr::memmem;

use super::{count_lines, html};

/// Openers and closers of markup that goes with all that stands between them.
const SPANS: [(&str, &str); 10] = [
    ("{% comment", "endcomment %}"),
    ("{%- comment", "endcomment -%}"),
    ("{{% comment %}}", "{{% /comment %}}"),
    ("{{< comment >}}", "{{< /comment >}}"),
    ("{/*", "*/}"),
    ("{{", "}}"),
    ("{%", "%}"),
    ("{:", "}"),
    ("%%", "%%"),
    ("<!--", "-->"),
];
/// The first this many of [`SPANS`] are comments, which may be of any length.
const COMMENT_SPANS: usize = 5;
const MAX_TAG_BYTES: usize = 4000;
const SIGNS: [&str; 9] = ["{{", "{%", "{/*", "{:", "%%", ":::", "[!", "!!! ", "import "];

pub fn strip(source: &str, is_mdx: bool) -> Cow<'_, str> {
    if !is_mdx
        && !SIGNS.iter().any(|sign| memmem::find(source.as_bytes(), sign.as_bytes()).is_some())
    {
        return Cow::Borrowed(source);
    }
    let mut stripper = Stripper {
        source,
        is_mdx,
        at: 0,
        kept: String::with_capacity(source.len()),
        next_closer: [0; SPANS.len()],
        no_tag_before: 0,
    };
    while stripper.at < source.len() {
        stripper.line();
    }
    Cow::Owned(stripper.kept)
}

struct Stripper<'a> {
    source: &'a str,
    is_mdx: bool,
    at: usize,
    kept: String,
    /// Where each span's closer was last found, so that unclosed openers cost no second search.
    next_closer: [usize; SPANS.len()],
    /// Likewise for the end of a component's tag.
    no_tag_before: usize,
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

    fn drop(&mut self, length: usize) {
        self.kept.extend((0..count_lines(&self.rest()[..length])).map(|_| '\n'));
        self.at += length;
    }

    /// Passes a line's indentation and quote marks.
    fn margin(&mut self) {
        let length = |text: &str, marks: &[char]| text.len() - text.trim_start_matches(marks).len();
        // MDX has no indented code: authors indent what stands inside a component.
        if self.is_mdx {
            self.drop(length(self.rest(), &[' ', '\t']));
        }
        self.keep(length(self.rest(), &[' ', '\t', '>']));
    }

    fn line(&mut self) {
        let start = self.at;
        self.margin();
        let line = self.rest_of_line();
        if let Some(fence) = fence(line) {
            return self.fenced_code(fence);
        }
        if self.at == start && is_module_line(line, self.is_mdx) {
            let block =
                if self.is_mdx { self.rest().split("\n\n").next().unwrap_or(line) } else { line };
            return self.drop(block.len());
        }
        if let Some(label) =
            admonition_label(line.trim_end(), self.source[start..self.at].contains('>'))
        {
            self.kept.push_str(label);
            return self.drop(line.len());
        }
        self.inline();
    }

    fn fenced_code(&mut self, opener: &str) {
        self.keep(self.rest_of_line().len());
        while self.at < self.source.len() {
            self.margin();
            let line = self.rest_of_line();
            self.keep(line.len());
            if fence(line)
                .is_some_and(|closer| closer.starts_with(opener) && closer == line.trim_end())
            {
                break;
            }
        }
    }

    /// Passes the rest of a line, and of any markup that starts on it.
    fn inline(&mut self) {
        let mut has_closing_backticks = true;
        while let Some(offset) = self.rest().bytes().position(|byte| b"\n`\\{%<".contains(&byte)) {
            self.keep(offset);
            let rest = self.rest();
            match rest.as_bytes() {
                [b'\n', ..] => return self.keep(1),
                [b'\\', b'`' | b'{' | b'%' | b'<' | b'\\', ..] => self.keep(2),
                [b'`', ..] => {
                    let (ticks, after) =
                        rest.split_at(rest.len() - rest.trim_start_matches('`').len());
                    let end = has_closing_backticks
                        .then(|| memchr::memchr2(b'`', b'\n', after.as_bytes()))
                        .flatten();
                    let code = end.filter(|&end| after[end..].starts_with(ticks));
                    has_closing_backticks &= code.is_some() || ticks.len() > 1;
                    self.keep(ticks.len() + code.map_or(0, |end| end + ticks.len()));
                }
                _ => match self.span().or_else(|| self.component()) {
                    Some(length) if rest.starts_with("<!--") => self.keep(length),
                    Some(length) => {
                        self.drop(length);
                        if self.kept.is_empty() || self.kept.ends_with('\n') {
                            self.drop(
                                self.rest().len() - self.rest().trim_start_matches(' ').len(),
                            );
                        }
                    }
                    None => self.keep(1),
                },
            }
        }
        self.keep(self.rest().len());
    }

    /// The length of the span that starts here.
    fn span(&mut self) -> Option<usize> {
        let kind = SPANS.iter().position(|(opener, _)| self.rest().starts_with(opener))?;
        let (opener, closer) = SPANS[kind];
        let inside = self.at + opener.len();
        if self.next_closer[kind] < inside {
            self.next_closer[kind] =
                self.source[inside..].find(closer).map_or(usize::MAX, |offset| inside + offset);
        }
        let length = self.next_closer[kind].checked_add(closer.len())? - self.at;
        // In `100%% sure` the signs are text.
        let is_in_word = opener == "%%" && self.kept.ends_with(|c: char| !c.is_whitespace());
        let is_comment = kind < COMMENT_SPANS || matches!(opener, "%%" | "<!--");
        (!is_in_word && (is_comment || length <= MAX_TAG_BYTES)).then_some(length)
    }

    /// The length of the MDX component's tag that starts here.
    fn component(&mut self) -> Option<usize> {
        let name = self.rest().strip_prefix('<')?.trim_start_matches('/');
        if !self.is_mdx
            || self.at < self.no_tag_before
            || !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '>')
        {
            return None;
        }
        let near = &self.rest()[..self.rest().floor_char_boundary(MAX_TAG_BYTES)];
        let length = html::tag_length(near);
        self.no_tag_before = if length.is_none() { self.at + near.len() } else { 0 };
        // Plain HTML is left to the renderer, unless it has values in braces.
        length.filter(|&length| {
            !name.starts_with(|c: char| c.is_ascii_lowercase()) || near[..length].contains("={")
        })
    }
}

/// The run of backticks or tildes with which a line opens or closes a code block.
fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !info.contains('`')).then_some(run)
}

fn is_module_line(line: &str, is_mdx: bool) -> bool {
    let is_import = line.starts_with("import ")
        && (is_mdx || line.contains(" from '") || line.contains(" from \""));
    is_import || is_mdx && line.starts_with("export ")
}

/// What a reader sees of `:::tip[Label]`, `!!! note "Label"` or, in a quote, `[!NOTE] Label`.
fn admonition_label(line: &str, is_quoted: bool) -> Option<&str> {
    let label = if line.starts_with(":::") || line.starts_with("!!! ") {
        line.trim_start_matches([':', '!', ' '])
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-')
    } else {
        line.strip_prefix("[!")
            .filter(|_| is_quoted)?
            .split_once(']')
            .filter(|(kind, _)| !kind.contains('['))?
            .1
    };
    let label = label.split('{').next().unwrap_or_default();
    Some(label.trim_start_matches(['[', '"', ' ', '+', '-']).trim_end_matches([']', '"', ' ']))
}
