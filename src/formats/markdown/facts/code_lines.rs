//! Telling code from prose line by line, before any parsing. Where it is open to doubt, a line is
//! prose: a comment or a restriction that is taken for code would be published.

use crate::formats::markdown::dialects;

/// Is given a text's lines in order.
#[derive(Default)]
pub struct CodeLines<'a> {
    fence: Option<Fence<'a>>,
    /// The open fences that hold Markdown, as MyST's `{note}` does. Outermost first.
    around_prose: Vec<&'a str>,
    /// The last line that was not indented opened a list item, an element or an admonition, in
    /// which indentation is no code.
    is_in_container: bool,
    /// An indented line would go on with a paragraph.
    follows_prose: bool,
}

struct Fence<'a> {
    closer: Closer<'a>,
    /// Where it starts on its line.
    column: usize,
    is_quoted: bool,
    is_in_item: bool,
}

enum Closer<'a> {
    /// At least this run of backticks or tildes.
    Run(&'a str),
    /// A tag of Liquid or Hugo with this word.
    Tag(&'static str),
}

impl<'a> CodeLines<'a> {
    /// Fences count as code.
    pub fn is_code(&mut self, line: &'a str) -> bool {
        let content = line.trim_start_matches([' ', '\t', '>']);
        let margin = &line[..line.len() - content.len()];
        let content = content.trim_ascii_end();
        if let Some(fence) = self.fence.take() {
            let is_closer = match fence.closer {
                // A fence that is further in, or quoted, is part of an example.
                Closer::Run(opener) => {
                    run(content) == Some(content)
                        && content.starts_with(opener)
                        && margin.len() < fence.column + 4
                        && (fence.is_quoted || !margin.contains('>'))
                }
                Closer::Tag(word) => content.contains(word),
            };
            // The end of a quote or a list item ends the code in it.
            let is_outside = fence.is_quoted && !margin.contains('>')
                || fence.is_in_item && margin.is_empty() && !content.is_empty() && !is_closer;
            if !is_outside {
                self.fence = (!is_closer).then_some(fence);
                return true;
            }
        }
        if content.is_empty() {
            self.follows_prose = false;
            return false;
        }
        let item = dialects::without_list_marker(content);
        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        if is_indented && !self.follows_prose && !self.is_in_container {
            return true;
        }
        if let Some(run) = run(item) {
            if dialects::holds_prose(&item[run.len()..]) {
                self.around_prose.push(run);
                return false;
            }
            if self.around_prose.pop_if(|opener| run == item && run.starts_with(*opener)).is_some()
            {
                return true;
            }
        }
        if margin.is_empty() || item.len() < content.len() {
            self.is_in_container = item.len() < content.len()
                || content.starts_with(['<', '{', '!', '?', '=', ':', '[']);
        }
        let is_in_item = self.is_in_container && !line.starts_with(['`', '~', '{']);
        let is_quoted = margin.contains('>');
        let column = margin.len() + content.len() - item.len();
        self.fence = closer_for(item).map(|closer| Fence { closer, column, is_quoted, is_in_item });
        self.follows_prose = self.fence.is_none() && !content.starts_with('#');
        self.fence.is_some()
    }
}

fn closer_for(line: &str) -> Option<Closer<'_>> {
    if !line.starts_with('{') {
        return run(line).map(Closer::Run);
    }
    let is_highlight = line.trim_start_matches(['{', '%', '<', '-', ' ']).starts_with("highlight ");
    let word = if line.starts_with("{{") { "/highlight" } else { "endhighlight" };
    (is_highlight && !line.contains(word)).then_some(Closer::Tag(word))
}

/// The run of backticks or tildes with which a line opens or closes a block of code.
fn run(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && (mark == '~' || !info.contains('`'))).then_some(run)
}
