//! Tags and text, from html5ever's tokenizer. Its tree builder is not used: that takes time by the
//! square of the depth, and Markdown stands between the tags.

use std::cell::RefCell;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{self, BufferQueue, TagKind, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};

use crate::text::count_lines;

/// The tokenizer compares each attribute with all before it, so a tag may have only so many of the
/// signs that can part two.
const MAX_SEPARATORS: usize = 4096;
const STEP_BYTES: usize = 1024;

pub enum Token<'a> {
    Text(String),
    Tag(Tag<'a>),
}

pub struct Tag<'a> {
    /// In lower case.
    pub name: LocalName,
    pub is_closing: bool,
    /// From its last `<` on.
    pub written: &'a str,
    attributes: Vec<Attribute>,
}

impl<'a> Tag<'a> {
    /// Most tags are only a name or an anchor, such as `<br />` and `<a name="setup">`, and not
    /// worth a tokenizer.
    pub fn bare(written: &'a str) -> Option<Self> {
        let inside = written.strip_prefix('<')?.strip_suffix('>')?;
        let anchor = inside.strip_prefix("a name=\"").and_then(|rest| rest.strip_suffix('"'));
        let anchor = anchor.filter(|anchor| !anchor.contains(['"', '&'])).map(|anchor| Attribute {
            name: QualName::new(None, ns!(), local_name!("name")),
            value: anchor.into(),
        });
        let name = if anchor.is_some() { "a" } else { inside.trim_matches(['/', ' ']) };
        let is_name = name.bytes().all(|byte| byte.is_ascii_lowercase());
        let (is_closing, attributes) = (inside.starts_with('/'), anchor.into_iter().collect());
        is_name.then(|| Self { name: name.into(), is_closing, written, attributes })
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|attribute| &*attribute.name.local == name);
        found.map(|attribute| &*attribute.value)
    }

    pub fn closes_itself(&self) -> bool {
        self.written.ends_with("/>")
    }
}

/// Each token with the line on which it starts, from 0. Comments are left out.
pub fn tokenize(markup: &str) -> Vec<(Token<'_>, u32)> {
    let tokenizer = Tokenizer::new(Sink::default(), Default::default());
    let (input, sink) = (BufferQueue::default(), &tokenizer.sink.0);
    let (mut done, mut separators) = (0, 0);
    while done < markup.len() && separators <= MAX_SEPARATORS {
        // A step ends with a tag, so that the tag's own spelling is at hand.
        let near = &markup[done..markup.floor_char_boundary(done + STEP_BYTES)];
        let step = near.split_inclusive('>').next().unwrap_or(near);
        done += step.len();
        sink.borrow_mut().step = step;
        input.push_back(step.into());
        // Only a sink can make it pause, and this one never does.
        let _ = tokenizer.feed(&input);
        separators = match std::mem::take(&mut sink.borrow_mut().has_advanced) {
            true => 0,
            false => separators + step.matches([' ', '\t', '\n', '\x0c', '/', '"', '\'']).count(),
        };
    }
    tokenizer.end();
    let mut tokens = sink.take().tokens;
    if done < markup.len() {
        tokens.push((Token::Text("…".to_owned()), count_lines(&markup[..done])));
    }
    tokens
}

#[derive(Default)]
struct Sink<'a>(RefCell<Seen<'a>>);

#[derive(Default)]
struct Seen<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    step: &'a str,
    has_advanced: bool,
    /// On which the last token ended.
    line: u32,
}

impl TokenSink for Sink<'_> {
    type Handle = ();

    fn process_token(&self, token: tokenizer::Token, line: u64) -> TokenSinkResult<()> {
        let seen = &mut *self.0.borrow_mut();
        let mut next = TokenSinkResult::Continue;
        match (token, seen.tokens.last_mut()) {
            (tokenizer::ParseError(_), _) => return next,
            (tokenizer::CharacterTokens(more), Some((Token::Text(text), _))) => {
                text.push_str(&more)
            }
            (tokenizer::CharacterTokens(text), _) => {
                seen.tokens.push((Token::Text(text.into()), seen.line))
            }
            (tokenizer::TagToken(tag), _) => {
                let is_closing = tag.kind == TagKind::EndTag;
                if !is_closing && !tag.self_closing && matches!(&*tag.name, "script" | "style") {
                    next = TokenSinkResult::RawData(RawKind::Rawtext);
                }
                let written = &seen.step[seen.step.rfind('<').unwrap_or(0)..];
                let tag = Tag { name: tag.name, is_closing, written, attributes: tag.attrs };
                seen.tokens.push((Token::Tag(tag), seen.line));
            }
            _ => {}
        }
        (seen.has_advanced, seen.line) = (true, line as u32 - 1);
        next
    }
}
