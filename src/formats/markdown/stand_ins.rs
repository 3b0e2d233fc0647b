//! What a reader sees in the place of an image, and of a link that leads nowhere.

use std::cell::RefCell;

use html_escape::{encode_double_quoted_attribute, encode_text};
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};

/// It does not tell a hidden document from a missing one.
const DEAD_LINK: &str =
    r#"<a class="dead" title="This link leads to nothing that can be shown here">"#;

/// `clean` is the sanitizer's output, in which a link that leads nowhere has an empty address.
pub fn put_in(clean: &str) -> String {
    let input = BufferQueue::default();
    input.push_back(clean.into());
    let tokenizer = Tokenizer::new(Rewriter::default(), TokenizerOpts::default());
    // Only a sink can make it pause, and this one never does.
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.0.take()
}

#[derive(Default)]
struct Rewriter(RefCell<String>);

impl TokenSink for Rewriter {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let html = &mut *self.0.borrow_mut();
        match token {
            Token::TagToken(tag) => write_tag(&tag, html),
            Token::CharacterTokens(text) => html.push_str(&encode_text(&*text)),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

fn write_tag(tag: &Tag, html: &mut String) {
    let value = |name: &str| {
        tag.attrs.iter().find(|attribute| &*attribute.name.local == name).map(|found| &*found.value)
    };
    match (tag.kind, &*tag.name) {
        (TagKind::EndTag, name) => html.extend(["</", name, ">"]),
        (_, "img") => {
            let description = encode_text(value("alt").unwrap_or_default());
            html.extend([r#"<span class="image">"#, &description, "</span>"]);
        }
        (_, "a") if value("href") == Some("") => html.push_str(DEAD_LINK),
        (_, name) => {
            html.extend(["<", name]);
            for attribute in &tag.attrs {
                let value = encode_double_quoted_attribute(&*attribute.value);
                html.extend([" ", &*attribute.name.local, "=\"", &value, "\""]);
            }
            html.push('>');
        }
    }
}
