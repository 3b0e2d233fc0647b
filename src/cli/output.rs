//! Results on stdout, and progress on a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;

use super::colour;
use crate::api::Layout;
use crate::model::{Progress, Stage};
use crate::search::analysis::Highlighter;
use crate::text::Inert;

/// Fewer steps are over before a bar could be read.
const STEPS_WORTH_A_BAR: usize = 10;

/// Exactly as it is into a file or a pipe. A terminal gets it without its control characters.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        write!(stdout, "{}", Inert::lines(text))
    } else {
        stdout.write_all(text.as_bytes())
    }?;
    stdout.flush()
}

pub fn report(result: &(impl Display + Serialize), json: bool) -> io::Result<()> {
    if json { print_json(result) } else { print(&result.to_string()) }
}

fn print_json(result: &impl Serialize) -> io::Result<()> {
    print(&(serde_json::to_string_pretty(result)? + "\n"))
}

/// Like [`report`], but in colour on a terminal that wants it.
pub fn report_in_colour(
    result: &(impl Layout + Serialize),
    json: bool,
    highlighter: Option<&Highlighter>,
) -> io::Result<()> {
    if json {
        return print_json(result);
    }
    let mut stdout = anstream::stdout();
    if !stdout.is_terminal() || stdout.current_choice() == anstream::ColorChoice::Never {
        return print(&result.plain());
    }
    let painted = result.painted(&|piece, text| colour::paint(piece, text, highlighter));
    stdout.write_all(painted.as_bytes())?;
    stdout.flush()
}

pub fn with_progress<T>(work: impl FnOnce(Progress) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&|_, _, _| {});
    }
    let shown: Mutex<Option<(Stage, ProgressBar)>> = Mutex::default();
    work(&|stage, done, total| {
        let mut shown = shown.lock();
        shown.take_if(|(earlier, _)| *earlier != stage);
        if total >= STEPS_WORTH_A_BAR {
            shown.get_or_insert_with(|| (stage, bar(stage, total))).1.set_position(done as u64);
        }
    })
}

/// It clears itself when it is dropped.
fn bar(stage: Stage, total: usize) -> ProgressBar {
    let label = match stage {
        Stage::Importing => "Importing commits",
        Stage::Reading => "Reading files",
        Stage::Indexing => "Indexing",
        Stage::Downloading => "Downloading model",
        Stage::Embedding => "Embedding",
    };
    let style = ProgressStyle::with_template("{msg:18}{wide_bar} {human_pos}/{human_len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total as u64).with_style(style).with_message(label)
}
