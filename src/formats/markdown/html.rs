//! What a browser would show of some HTML.

use std::borrow::Cow;

/// Tags that may stand inside a word.
const INLINE: [&str; 16] = [
    "a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "small", "span", "strong",
    "sub", "sup", "u",
];
const BLOCKS: [&str; 10] =
    ["blockquote", "details", "div", "dt", "li", "p", "pre", "summary", "table", "tr"];
/// Tags whose content is not shown.
const UNSEEN: [&str; 4] = ["script", "style", "svg", "template"];

pub enum Shown<'a> {
    Text(Cow<'a, str>),
    Space,
    Cell,
    /// The edge of a block.
    Break,
    Heading(u8),
}

/// Reads HTML that may come in several parts.
#[derive(Default)]
pub struct Reader {
    /// The open tag whose content is not shown.
    unseen: Option<&'static str>,
}

impl Reader {
    pub fn is_hiding(&self) -> bool {
        self.unseen.is_some()
    }

    /// Calls `show` with each thing shown and its offset.
    pub fn read<'a>(&mut self, html: &'a str, mut show: impl FnMut(Shown<'a>, usize)) {
        let mut at = 0;
        while at < html.len() {
            let start = html[at..]
                .match_indices('<')
                .map(|(offset, _)| at + offset)
                .find(|&start| starts_with_tag(&html[start..]));
            let (text, markup) = html[at..].split_at(start.unwrap_or(html.len()) - at);
            if !self.is_hiding() {
                show(Shown::Text(html_escape::decode_html_entities(text)), at);
            }
            at += text.len();
            let length = if markup.starts_with("<!--") {
                markup.find("-->").map(|end| end + 3)
            } else {
                tag_length(markup)
            };
            let tag = &markup[..length.unwrap_or(markup.len())];
            self.tag(tag).into_iter().for_each(|shown| show(shown, at));
            at += tag.len();
        }
    }

    fn tag(&mut self, tag: &str) -> Option<Shown<'static>> {
        let is_closing = tag.starts_with("</");
        let name = tag_name(tag);
        let among = |names: &[&'static str]| {
            names.iter().copied().find(|known| name.eq_ignore_ascii_case(known))
        };
        if let Some(unseen) = self.unseen {
            self.unseen.take_if(|_| is_closing && name.eq_ignore_ascii_case(unseen));
            return None;
        }
        self.unseen = among(&UNSEEN).filter(|_| !is_closing && !tag.ends_with("/>"));
        match name.as_bytes() {
            [] => None,
            [b'h' | b'H', level @ b'1'..=b'6'] => {
                Some(if is_closing { Shown::Break } else { Shown::Heading(level - b'0') })
            }
            _ if among(&["td", "th"]).is_some() => Some(Shown::Cell),
            _ if among(&BLOCKS).is_some() => Some(Shown::Break),
            _ => among(&INLINE).is_none().then_some(Shown::Space),
        }
    }
}

/// The name in the opening or closing tag that a text starts with.
pub fn tag_name(tag: &str) -> &str {
    let mut names = tag.trim_start_matches(['<', '/']).split(|c: char| !c.is_ascii_alphanumeric());
    names.next().unwrap_or_default()
}

/// Whether a closing tag whose name starts so follows within a paragraph's reach.
pub fn is_closed_soon(text: &str, name: &str) -> bool {
    const REACH_BYTES: usize = 2000;
    text[..text.floor_char_boundary(REACH_BYTES)].contains(&format!("</{name}"))
}

/// The double-quoted values of an attribute, each with its offset.
pub fn attribute_values<'a>(html: &'a str, name: &str) -> Vec<(usize, &'a str)> {
    let opener = format!(" {name}=\"");
    let starts = memchr::memmem::find_iter(html.as_bytes(), &opener).map(|at| at + opener.len());
    starts.filter_map(|start| Some((start, html[start..].split_once('"')?.0))).collect()
}

pub fn starts_with_tag(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?'))
    })
}

/// The length of the tag that `markup` starts with. A `>` in a quoted or braced value does not end
/// it.
pub fn tag_length(markup: &str) -> Option<usize> {
    let (mut quote, mut depth, mut previous) = (None, 0u32, 0);
    for (at, byte) in markup.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'') if previous == b'=' && depth == 0 => quote = Some(byte),
            (None, b'{') if previous == b'=' || depth > 0 => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            (None, b'>') if depth == 0 => return Some(at + 1),
            _ => {}
        }
        previous = byte;
    }
    None
}
