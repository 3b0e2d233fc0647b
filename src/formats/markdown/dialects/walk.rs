//! Going through a source line by line, past its code, and asking the rules about the rest.

use super::indentation::{self, Indentation};
use super::marks::Scanned;
use super::scanner::{Ending, Rule, Scanner};
use super::syntax;

pub fn walk<'a>(source: &'a str, rules: &[&Rule]) -> Scanned<'a> {
    let mut stops = [false; 256];
    let starts = rules.iter().filter_map(|rule| rule.start).chain(["\n", "`", "\\"]);
    starts.for_each(|start| stops[usize::from(start.as_bytes()[0])] = true);
    let mut walk = Walk {
        scanner: Scanner::new(source),
        rules,
        stops,
        indentation: Indentation::default(),
        is_in_container: false,
        may_start_code: true,
    };
    while walk.scanner.at < source.len() {
        walk.line();
    }
    Scanned { text: walk.scanner.kept.into(), ..walk.scanner.scanned }
}

struct Walk<'a, 'r> {
    scanner: Scanner<'a>,
    rules: &'r [&'r Rule],
    /// The bytes at which something may start.
    stops: [bool; 256],
    indentation: Indentation,
    /// The last line that was not indented opened a list item or an element, in which indentation
    /// is no code.
    is_in_container: bool,
    /// An indented line would start or go on with a block of code.
    may_start_code: bool,
}

impl<'a> Walk<'a, '_> {
    /// Whether indentation is there only for the eye.
    fn is_free(&self) -> bool {
        let Scanner { is_mdx, is_in_admonition, containers, .. } = &self.scanner;
        let is_component = |(ending, _): &(Ending, usize)| matches!(ending, Ending::Component(_));
        *is_mdx || *is_in_admonition || containers.iter().any(is_component)
    }

    fn line(&mut self) {
        let whole = self.scanner.rest_of_line();
        let (spaces, content) = whole.split_at(self.scanner.length_of(&[' ', '\t']));
        if self.is_indented_code(whole) {
            return self.scanner.keep(whole.len());
        }
        self.scanner.is_in_admonition &= whole.starts_with([' ', '\t', '\n']);
        if !content.trim_ascii().is_empty() {
            let width = indentation::width(spaces);
            let has_ended = |(ending, _): &(Ending, usize)| matches!(ending, Ending::Margin(own) if width <= *own);
            if let Some(depth) = self.scanner.containers.iter().position(has_ended) {
                self.scanner.end_from(depth);
            }
        }
        let shown = self.is_free().then(|| (self.indentation.of_line(spaces, content), ""));
        if shown.is_none() {
            self.indentation.end_lists();
        }
        self.margin(shown);
        let scanner = &mut self.scanner;
        scanner.is_in_html_table |= content.starts_with("<table");
        scanner.is_in_html_table &= !(scanner.is_in_html_table && content.contains("</table"));
        let mut of_lines = self.rules.iter().filter(|rule| rule.start.is_none());
        if of_lines.all(|rule| (rule.read)(scanner).is_none())
            && let Some(fence) = syntax::fence(syntax::without_list_marker(scanner.rest_of_line()))
        {
            return self.fenced_code(fence);
        }
        self.inline();
    }

    /// Passes a line's indentation and quote marks. `shown` takes the indentation's place: so many
    /// spaces, and then some of its own.
    fn margin(&mut self, shown: Option<(usize, &str)>) {
        let scanner = &mut self.scanner;
        scanner.margin = &scanner.rest()[..scanner.length_of(&[' ', '\t', '>'])];
        scanner.line_start = scanner.kept.len();
        if let Some((spaces, own)) = shown {
            scanner.at += scanner.length_of(&[' ', '\t']);
            scanner.kept.extend(std::iter::repeat_n(" ", spaces).chain([own]));
        }
        scanner.keep(scanner.length_of(&[' ', '\t', '>']));
        scanner.content_start = scanner.kept.len();
    }

    /// To be asked at the start of each line.
    fn is_indented_code(&mut self, line: &str) -> bool {
        let is_blank = line.trim_ascii().is_empty();
        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        let content = line.trim_start_matches(' ');
        if line.starts_with(['<', '{'])
            || !is_indented && syntax::without_list_marker(content) != content
        {
            self.is_in_container = true;
        } else if !is_blank && !line.starts_with([' ', '\t']) {
            self.is_in_container = false;
        }
        let is_code =
            is_indented && self.may_start_code && !(self.is_free() || self.is_in_container);
        self.may_start_code = is_blank || is_code;
        is_code
    }

    fn fenced_code(&mut self, opener: &str) {
        let (margin, is_free) = (self.scanner.margin, self.is_free());
        let is_at_edge = margin.is_empty() && self.scanner.rest().starts_with(opener);
        let is_in_item = self.is_in_container && !is_free && !is_at_edge;
        self.scanner.keep(self.scanner.rest_of_line().len());
        while !self.scanner.rest().is_empty() {
            // The end of a quote or a list item ends the code in it.
            let line = self.scanner.rest_of_line();
            if margin.contains('>') && !line.trim_start().starts_with('>')
                || is_in_item && !line.starts_with([' ', '\t', '\n', '`', '~'])
            {
                break;
            }
            let is_closer = syntax::closes(line.trim_start_matches([' ', '\t', '>']), opener);
            let spaces = if is_closer { "" } else { &line[..self.scanner.length_of(&[' ', '\t'])] };
            self.margin(is_free.then(|| self.indentation.of_code(spaces)));
            self.scanner.keep(self.scanner.rest_of_line().len());
            if is_closer {
                break;
            }
        }
    }

    /// Passes the rest of a line, and of any markup that starts on it.
    fn inline(&mut self) {
        let Self { scanner, stops, rules, .. } = self;
        while let Some(offset) = scanner.rest().bytes().position(|byte| stops[usize::from(byte)]) {
            scanner.keep(offset);
            let rest = scanner.rest();
            match rest.as_bytes() {
                [b'\n', ..] => return scanner.keep(1),
                [b'\\', next, ..] if next.is_ascii_punctuation() => scanner.keep(2),
                [b'`', ..] => {
                    let ticks = scanner.length_of(&['`']);
                    let closer = ["`", "``"].get(ticks - 1);
                    let length = closer.and_then(|closer| scanner.through_nearby(ticks, closer));
                    scanner.keep(length.unwrap_or(ticks));
                }
                _ => {
                    let starts_here =
                        |rule: &&&Rule| rule.start.is_some_and(|start| rest.starts_with(start));
                    if rules.iter().filter(starts_here).all(|rule| (rule.read)(scanner).is_none()) {
                        scanner.keep(rest.ceil_char_boundary(1));
                    }
                }
            }
        }
        scanner.keep(scanner.rest().len());
    }
}
