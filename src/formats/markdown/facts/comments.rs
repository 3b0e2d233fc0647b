//! A text without its authors' comments, as outsiders get it and as the tree is read from it. Every
//! line keeps its number, and code is left alone. Where it is open to doubt whether something is a
//! comment, it goes.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr_iter, memchr3_iter, memmem};

use super::code_lines::CodeLines;
use super::head_comments;
use crate::formats::markdown::front_matter::FrontMatter;
use crate::formats::markdown::lookahead::Lookahead;
use crate::formats::markdown::{Markdown, dialects};

/// Link definitions that nothing refers to, which is how plain Markdown is commented.
const COMMENT_LABELS: [&str; 3] = ["[//]:", "[comment]:", "[]:"];
/// The signs around a comment of kramdown, CriticMarkup, Handlebars and Logseq.
const ENCLOSED: [(&str, &str); 5] =
    [("{::comment}", "{:/"), ("{>>", "<<}"), ("{{!--", "--}}"), ("{{!", "}}"), LOGSEQ];
const LOGSEQ: (&str, &str) = ("#+BEGIN_COMMENT", "#+END_COMMENT");
const BLANKS_IN_TAGS: [char; 3] = [' ', '-', '\n'];
/// Bounds the search for the end of a code span or a tag.
const NEARBY_BYTES: usize = 2000;

impl Markdown<'_> {
    pub fn without_comments(text: &str) -> Cow<'_, str> {
        strip(text, FrontMatter::read(text).length)
    }
}

pub fn without_body_comments(body: &str) -> Cow<'_, str> {
    without(body, find(body, true))
}

/// The first `head_length` bytes are front matter.
pub(super) fn strip(text: &str, head_length: usize) -> Cow<'_, str> {
    let (head, body) = text.split_at(head_length);
    let mut comments = head_comments::find(head);
    comments.extend(find(head, false));
    comments.sort_by_key(|comment| comment.start);
    let in_body = find(body, true).into_iter();
    comments.extend(in_body.map(|comment| comment.start + head_length..comment.end + head_length));
    without(text, comments)
}

fn without(text: &str, comments: Vec<Range<usize>>) -> Cow<'_, str> {
    if comments.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut kept, mut at) = (String::with_capacity(text.len()), 0);
    for comment in comments {
        let (start, end) = (comment.start.max(at), comment.end.max(at));
        kept.push_str(&text[at..start]);
        kept.extend(text[start..end].matches('\n'));
        at = end;
    }
    Cow::Owned(kept + &text[at..])
}

/// In order. Front matter has no code.
fn find(text: &str, has_code: bool) -> Vec<Range<usize>> {
    let mut scan = Scan { text, at: 0, comments: Vec::new(), lookahead: Lookahead::default() };
    // Elsewhere, a line may well start with a percent sign.
    let is_myst = has_percent_line(text) && dialects::is_myst(text);
    if !is_myst && !may_have_comment(text) {
        return scan.comments;
    }
    let mut code = CodeLines::default();
    while scan.at < text.len() {
        let line = scan.rest().split_inclusive('\n').next().unwrap_or_default();
        if has_code && code.is_code(line) {
            scan.at += line.len();
        } else if COMMENT_LABELS.iter().any(|label| line.trim_start().starts_with(label))
            || is_myst && line.starts_with('%') && !line.starts_with("%%")
        {
            scan.comments.push(scan.at..scan.at + line.len());
            scan.at += line.len();
        } else {
            scan.rest_of_line();
        }
    }
    scan.comments
}

fn has_percent_line(text: &str) -> bool {
    memchr_iter(b'%', text.as_bytes()).any(|at| at == 0 || text.as_bytes()[at - 1] == b'\n')
}

/// Most texts have none, and first indexing asks this of all.
fn may_have_comment(text: &str) -> bool {
    let bytes = text.as_bytes();
    let opens = |at: usize| match bytes[at..] {
        [b'<', b'!', b'-', b'-', ..] | [b'%', b'%', ..] => true,
        [b'{', b'{' | b'%' | b'#' | b':' | b'>', ..] => true,
        [b'{', ..] => text[at + 1..].trim_start_matches(BLANKS_IN_TAGS).starts_with("/*"),
        _ => false,
    };
    memchr3_iter(b'<', b'%', b'{', bytes).any(opens)
        || memmem::find(bytes, LOGSEQ.0.as_bytes()).is_some()
        || memmem::find_iter(bytes, "]:")
            .any(|at| COMMENT_LABELS.iter().any(|label| text[..at + 2].ends_with(label)))
}

struct Scan<'a> {
    text: &'a str,
    at: usize,
    comments: Vec<Range<usize>>,
    lookahead: Lookahead,
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn nearby(&self, from: usize) -> &'a str {
        &self.text[from..self.text.floor_char_boundary(from + NEARBY_BYTES)]
    }

    /// The end of the first `sign` from an offset on.
    fn after(&mut self, sign: &'static str, from: usize) -> Option<usize> {
        self.lookahead.end_of(sign, self.text, from)
    }

    /// Passes a line, and any further ones that a comment or a code span on it runs over.
    fn rest_of_line(&mut self) {
        let line_start = self.at;
        let first_mark = line_start + self.rest().find(|c| !" \t>".contains(c)).unwrap_or(0);
        while let Some(offset) = self.rest().bytes().position(|byte| b"\n`\\<%{#".contains(&byte)) {
            self.at += offset;
            match self.rest().as_bytes() {
                [b'\n', ..] => return self.at += 1,
                [b'\\', b'`' | b'\\' | b'<' | b'%' | b'{', ..] => self.at += 2,
                [b'`', ..] => self.at += self.code_span(),
                _ => match self.comment_end(self.at == first_mark) {
                    Some(end) => self.comments.push(std::mem::replace(&mut self.at, end)..end),
                    None => self.at += 1,
                },
            }
        }
        self.at = self.text.len();
    }

    /// The length of the code span that starts here, else of its backticks. It runs on to a further
    /// line only if that plainly continues the paragraph.
    fn code_span(&self) -> usize {
        let ticks_at = |text: &str| text.len() - text.trim_start_matches('`').len();
        let (ticks, near) = (ticks_at(self.rest()), self.nearby(self.at));
        let mut at = ticks;
        while let Some(offset) = near.get(at..).and_then(|rest| rest.find(['`', '\n'])) {
            let rest = &near[at + offset..];
            at += offset + ticks_at(rest).max(1);
            let continues = || rest[1..].trim_start_matches(' ').starts_with(char::is_alphabetic);
            match ticks_at(rest) {
                0 if !continues() => break,
                closing if closing == ticks => return at,
                _ => {}
            }
        }
        ticks
    }

    fn comment_end(&mut self, starts_line: bool) -> Option<usize> {
        let (at, end) = (self.at, self.text.len());
        if let Some((opener, closer)) = ENCLOSED.iter().find(|it| self.rest().starts_with(it.0)) {
            let closed = self.after(closer, at + opener.len())?;
            // The closer of kramdown may repeat the name.
            return if closer.starts_with('{') { self.after("}", closed) } else { Some(closed) };
        }
        match self.rest().as_bytes() {
            // One that starts a line and is never closed hides the rest of the page.
            [b'<', b'!', b'-', b'-', ..] => {
                self.after("-->", at + 2).or(starts_line.then_some(end))
            }
            [b'%', b'%', ..] => self.obsidian_comment_end(starts_line),
            [b'{', b'#', ..] => self.jinja_comment_end(),
            [b'{', ..] => self.tag_comment_end(),
            _ => None,
        }
    }

    fn obsidian_comment_end(&mut self, starts_line: bool) -> Option<usize> {
        // In `100%% sure` the signs are text.
        if self.text[..self.at].ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let stands_apart = self.rest()[2..].starts_with(char::is_whitespace);
        let Some(end) = self.after("%%", self.at + 2) else {
            return (starts_line && stands_apart).then_some(self.text.len());
        };
        // In `%%time or %%bash` both open something.
        let opens_another = self.text[..end - 2].ends_with(char::is_whitespace)
            && self.text[end..].starts_with(char::is_alphanumeric);
        (stands_apart || !opens_another).then_some(end)
    }

    /// `{# comment #}`, and not the anchor `{#name}`.
    fn jinja_comment_end(&mut self) -> Option<usize> {
        let end = self.after("#}", self.at + 2)?;
        let stands_apart = self.rest()[2..].starts_with([' ', '\t', '\n', '-']);
        (stands_apart || self.after("}", self.at + 2) == Some(end)).then_some(end)
    }

    /// The comments of MDX, Go templates, Liquid and Hugo.
    fn tag_comment_end(&mut self) -> Option<usize> {
        let near = self.nearby(self.at);
        let opener = ["{{<", "{{%", "{{", "{%", "{"].into_iter().find(|it| near.starts_with(it))?;
        let inside = near[opener.len()..].trim_start_matches(BLANKS_IN_TAGS);
        let start = self.at + near.len() - inside.len();
        let is_block = inside
            .strip_prefix("comment")
            .is_some_and(|rest| rest.trim_start_matches([' ', '-']).starts_with(['%', '>']));
        let (last_word, closer) = match opener {
            "{" if inside.starts_with("/*") => ("*/", "}"),
            "{{" if inside.starts_with("/*") => ("*/", "}}"),
            "{%" if inside.starts_with('#') => return self.after("%}", start),
            "{%" if is_block => ("endcomment", "%}"),
            "{{<" | "{{%" if is_block => ("/comment", "}}"),
            _ => return None,
        };
        let last = self.after(last_word, start + 2)?;
        self.after(closer, last)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_kind_of_comment_goes_and_its_lines_stay() {
        for (text, shown) in [
            ("a <!-- x --> b", "a  b"),
            ("a <!-- x\n\n# x\n--> b", "a \n\n\n b"),
            ("a\n<!-- x\n\nx", "a\n\n\n"),
            ("a%%x%%b %% x\n\nx %%", "ab \n\n"),
            ("%%\n```\nx\n%%\na <!--x-->", "\n\n\n\na "),
            ("a {/* x */} { /* x */ } {{/* x */}} {{- /* x */ -}}", "a    "),
            ("{%- comment -%}\nx\n{%- endcomment -%}a{% # x %}", "\n\na"),
            ("{{< comment >}}x{{< /comment >}}a{{% comment %}}x{{% /comment %}}", "a"),
            ("## A {#a}\n{# x #}{#x#}", "## A {#a}\n"),
            ("[//]: # (x)\na", "\na"),
            ("a { /* x */ }", "a "),
            (
                "````{tip}\n<!-- x -->\n```\n<!-- a -->\n```\n````\n<!-- x -->",
                "````{tip}\n\n```\n<!-- a -->\n```\n````\n",
            ),
            ("!!! note\n\n    <!-- x -->\n- a\n\n    <!-- x -->", "!!! note\n\n    \n- a\n\n    "),
            ("it`s\n<!-- x -->\nit`s", "it`s\n\nit`s"),
            ("```\n    ```\n```\n<!-- x -->", "```\n    ```\n```\n"),
            ("```\n> ```\n```\n<!-- x -->", "```\n> ```\n```\n"),
            ("~~~ ~/a\n~~~\n<!-- x -->", "~~~ ~/a\n~~~\n"),
            ("> ```\n<!-- x -->", "> ```\n"),
            (
                "---\n# x\na: b # x\nc: 'd' # x\ne: f<!--x-->\n---\n# G",
                "---\n\na: b\nc: 'd'\ne: f\n---\n# G",
            ),
            ("---\na: it's # x\nb: |\n  c\n# x\n---\n", "---\na: it's\nb: |\n  c\n\n---\n"),
            ("+++\na = 1# x\n+++\n", "+++\na = 1\n+++\n"),
        ] {
            assert_eq!(Markdown::without_comments(text), shown);
        }
    }

    #[test]
    fn code_and_lookalikes_stay() {
        for text in [
            "```html\n<!-- a -->\n```",
            "````\n```\n<!-- a -->\n````",
            "1. a\n\n   ~~~\n   %% a %%\n   ~~~",
            "> ```\n> <!-- a -->\n> ```",
            "a\n\n    <!-- b -->",
            "Write `<!-- a -->` or ``{/* ` */}`` or \\<!-- a -->.",
            "{% highlight html %}\n<!-- a -->\n{% endhighlight %}",
            "100%% sure, and 50%% done. Use %%time or %%bash.",
            "{{</* note */>}} {% include comment.html %} ## A {#a} and {#b}",
            "---\na: b#c\nd: \"e # f\"\ng: ['h # i']\nj: |\n  # k\n\n  l # m\n---\n",
        ] {
            assert_eq!(Markdown::without_comments(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_keeps_its_lines(
            text in "(---\na: )?(<!--|-->|%%|\\{|\\}|#|/\\*|\\*/|%|comment|`|```|\n|\n---\n| |'|é|\\\\){0,30}"
        ) {
            let shown = Markdown::without_comments(&text);
            prop_assert_eq!(shown.matches('\n').count(), text.matches('\n').count());
        }
    }
}
