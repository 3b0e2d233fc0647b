//! The rules of a page's own style sheets.

use cssparser::{ParseError, Parser, Token};
use scraper::Html;

pub struct Rule {
    pub selectors: String,
    pub declarations: Vec<Declaration>,
    /// It holds only for some screens or browsers.
    pub is_conditional: bool,
}

/// In lower case.
pub struct Declaration {
    pub name: String,
    pub value: String,
    pub is_important: bool,
}

/// Without those for print and for a dark mode.
pub fn rules(page: &Html) -> Vec<Rule> {
    let mut rules = Vec::new();
    for sheet in page.root_element().descendent_elements() {
        if sheet.value().name() == "style" && sheet.attr("media") != Some("print") {
            add_rules(&sheet.text().collect::<String>(), false, &mut rules);
        }
    }
    rules
}

fn add_rules(css: &str, is_conditional: bool, rules: &mut Vec<Rule>) {
    let mut parser = Parser::new(css);
    let mut start = parser.position();
    loop {
        let head = parser.slice_from(start).trim();
        match parser.next() {
            Err(_) => return,
            Ok(Token::Semicolon | Token::CDO) => {}
            Ok(Token::CurlyBracketBlock) => {
                let body = parser.parse_nested_block(|inner| {
                    let start = inner.position();
                    while inner.next().is_ok() {}
                    Ok::<_, ParseError<()>>(inner.slice_from(start))
                });
                let body = body.unwrap_or_default();
                let head = head.rsplit("*/").next().filter(|it| it.contains('@')).unwrap_or(head);
                let head = head.trim();
                if matches!(head, "@media screen" | "@media only screen" | "@media all")
                    || head.starts_with("@layer")
                {
                    add_rules(body, is_conditional, rules);
                } else if !head.starts_with('@') {
                    let (selectors, declarations) = (head.to_owned(), declarations(body));
                    rules.push(Rule { selectors, declarations, is_conditional });
                } else if head != "@media print" && !head.contains("dark") {
                    add_rules(body, true, rules);
                }
            }
            // Its arguments belong to the head, and are passed only on request.
            Ok(Token::Function(_) | Token::SquareBracketBlock | Token::ParenthesisBlock) => {
                parser.parse_nested_block(|_| Ok::<_, ParseError<()>>(())).ok();
                continue;
            }
            Ok(_) => continue,
        }
        start = parser.position();
    }
}

pub fn declarations(block: &str) -> Vec<Declaration> {
    let mut pieces = block.split("/*");
    let first = pieces.next();
    let after_comments = pieces.filter_map(|piece| Some(piece.split_once("*/")?.1));
    let block = first.into_iter().chain(after_comments).collect::<String>().to_ascii_lowercase();
    let read = |declaration: &str| {
        let (name, value) = declaration.split_once(':')?;
        Some(Declaration {
            name: name.trim().to_owned(),
            value: value.split('!').next()?.trim().to_owned(),
            is_important: value.contains('!'),
        })
    };
    block.split(';').filter_map(read).collect()
}

/// A value without its unit.
pub fn amount(value: &str) -> Option<f32> {
    value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse().ok()
}
