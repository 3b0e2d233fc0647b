//! Keeping an author's text from being read as Markdown, a template tag or a comment.

/// Appends text to a line. It looks at what is already there, so a line may be written in pieces.
pub fn push(line: &mut String, text: &str) {
    let mut characters = text.chars().filter(|&c| is_shown(c)).peekable();
    while let Some(c) = characters.next() {
        let (before, after) = (line.chars().next_back(), characters.peek().copied());
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '{' | '|' | '~' => true,
            '_' => ![before, after].iter().all(|c| c.is_some_and(char::is_alphanumeric)),
            '&' => {
                characters.clone().take(32).find(|&c| !c.is_alphanumeric() && c != '#') == Some(';')
            }
            '^' => before.is_none_or(char::is_whitespace),
            '!' => before == Some('<'),
            '%' => matches!(before, Some('%' | '{')),
            '#' | '/' => before == Some('{'),
            '=' | ':' | '+' | '$' | '(' => before == Some(c),
            _ => false,
        };
        if is_markup {
            line.push('\\');
        }
        line.push(c);
    }
}

/// Makes a finished line safe to stand at the start of a block.
pub fn guard_start(line: &mut String) {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = line.len() - after_number.len();
    let is_list_number = digits > 0
        && after_number
            .strip_prefix(['.', ')'])
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
    if is_list_number || line.starts_with(['#', '>', '-', '+', '=', '!', '?', ':', ';', '%']) {
        line.insert(digits, '\\');
    }
}

/// Soft hyphens and zero-width spaces would split words for search.
fn is_shown(c: char) -> bool {
    !(c.is_control() && c != '\t' || matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::markdown::Markdown;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_line_is_read_back_as_it_was_written(
            text in r"(<!--|-->|\{\{|\}\}|\{%|%\}|%%|:::|==|\[\[|\]\]|&amp;|\$\$|1\.|[!-/:-@\[-`{-~]|a| b| ){1,12}z"
        ) {
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let mut line = String::new();
            push(&mut line, &text);
            guard_start(&mut line);
            let plain = Markdown::new(&Markdown::without_comments(&line)).plain();
            let read: Vec<_> = plain.blocks().map(|block| block.text).collect();
            prop_assert_eq!(read, [text], "{}", line);
        }
    }
}
