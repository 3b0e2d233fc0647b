//! The colours of results on a terminal. Users' text passes through [`Inert`], so only these
//! styles reach it.

use anstyle::{AnsiColor, Style};

use crate::api::Piece;
use crate::search::analysis::Highlighter;
use crate::text::Inert;

const PLAIN: Style = Style::new();
const STRONG: Style = Style::new().bold();
const QUIET: Style = Style::new().dimmed();
const MATCH: Style = AnsiColor::Red.on_default().bold();
const PATH: Style = AnsiColor::Magenta.on_default();
const ADDRESS: Style = AnsiColor::Cyan.on_default();
const NOTICE: Style = AnsiColor::Yellow.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();

/// `highlighter` marks a query's words in titles and snippets.
pub fn paint(piece: Piece, text: &str, highlighter: Option<&Highlighter>) -> String {
    let own = style(piece, text);
    let stretches = match (piece, highlighter) {
        (Piece::Title | Piece::Snippet, Some(highlighter)) => highlighter.split(text),
        _ => vec![(text, false)],
    };
    let painted = |(stretch, is_match)| {
        let style = if is_match { MATCH } else { own };
        format!("{style}{}{style:#}", Inert::lines(stretch))
    };
    stretches.into_iter().map(painted).collect()
}

fn style(piece: Piece, text: &str) -> Style {
    match (piece, text.chars().next()) {
        (Piece::Title | Piece::Label, _) => STRONG,
        (Piece::Detail, _) => QUIET,
        (Piece::Path, _) => PATH,
        (Piece::Notice, _) => NOTICE,
        (Piece::Address, _) | (Piece::Change, Some('@')) => ADDRESS,
        (Piece::Change, Some('+')) => ADDED,
        (Piece::Change, Some('-')) => REMOVED,
        (Piece::Snippet | Piece::Change, _) => PLAIN,
    }
}
