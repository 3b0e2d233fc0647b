//! What site generators and note apps add to Markdown. It is taken out before parsing, since a tag
//! can hide or break any Markdown, and a mark remembers what it meant.
//!
//! A dialect is a file with some [`Rule`]s, named in [`DIALECTS`], or words in `vocabulary.rs`. Code
//! is left alone, and what is not clearly markup stays.

mod arguments;
mod callouts;
mod comments;
mod emphasis;
mod indentation;
mod logseq;
mod marks;
mod mdx;
mod mkdocs;
mod myst;
mod obsidian;
mod scanner;
mod shortcodes;
mod syntax;
mod tables;
mod templates;
mod vocabulary;
mod walk;

pub use arguments::code_title;
pub use logseq::page_properties;
pub use marks::{FILLER, Meaning, Piece, Scanned, Words};
pub use myst::{holds_prose, is_myst};
pub use syntax::{Closers, anchor_at_end, without_link_targets, without_list_marker};

use scanner::Rule;

/// Where two rules start alike, the earlier is asked first.
const DIALECTS: [&[Rule]; 10] = [
    comments::RULES,
    myst::RULES,
    callouts::RULES,
    templates::RULES,
    mdx::RULES,
    obsidian::RULES,
    logseq::RULES,
    mkdocs::RULES,
    tables::RULES,
    emphasis::RULES,
];

pub fn scan(source: &str) -> Scanned<'_> {
    let all = DIALECTS.into_iter().flatten();
    let rules: Vec<_> = all.filter(|rule| (rule.may_apply)(source)).collect();
    match rules.is_empty() {
        true => Scanned { text: source.into(), ..Scanned::default() },
        false => walk::walk(source, &rules),
    }
}
