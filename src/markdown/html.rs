//! The text that a browser would show of some HTML.

/// Tags that may stand inside a word.
const INLINE_TAGS: [&str; 15] = [
    "a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "small", "span", "strong",
    "sub", "sup",
];
/// Tags whose content is not shown, with what ends them.
const UNSEEN: [(&str, &str); 4] =
    [("script", "</script"), ("style", "</style"), ("svg", "</svg"), ("template", "</template")];

/// Calls `show` with each run of visible text and its offset. A tag that parts words shows as a space.
pub fn visible_text(html: &str, mut show: impl FnMut(&str, usize)) {
    let mut at = 0;
    while at < html.len() {
        let tag_start =
            html[at..].match_indices('<').map(|(offset, _)| at + offset).find(|&start| {
                html[start + 1..]
                    .starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?'))
            });
        let start = tag_start.unwrap_or(html.len());
        show(&html_escape::decode_html_entities(&html[at..start]), at);
        let markup = &html[start..];
        let name = tag_name(markup);
        if !markup.starts_with("<!--")
            && !INLINE_TAGS.iter().any(|inline| name.eq_ignore_ascii_case(inline))
        {
            show(" ", start);
        }
        at = start + markup_length(markup, name).unwrap_or(markup.len());
    }
}

fn tag_name(markup: &str) -> &str {
    let name = markup.trim_start_matches(['<', '/']);
    &name[..name.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(name.len())]
}

fn markup_length(markup: &str, name: &str) -> Option<usize> {
    if markup.starts_with("<!--") {
        return Some(markup.find("-->")? + 3);
    }
    let length = tag_length(markup)?;
    let has_content = !markup.starts_with("</") && !markup[..length].ends_with("/>");
    match UNSEEN.iter().find(|(unseen, _)| has_content && name.eq_ignore_ascii_case(unseen)) {
        Some((_, closer)) => markup.find(closer),
        None => Some(length),
    }
}

/// The length of the tag that `markup` starts with. A `>` in a quoted or braced value does not end it.
pub fn tag_length(markup: &str) -> Option<usize> {
    let (mut quote, mut depth, mut previous) = (None, 0u32, 0);
    for (at, byte) in markup.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'') if previous == b'=' && depth == 0 => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            (None, b'>') if depth == 0 => return Some(at + 1),
            _ => {}
        }
        previous = byte;
    }
    None
}
