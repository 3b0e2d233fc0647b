//! What a browser does not show of a page, and the navigation around its text.

use cssparser::{ParseError, Parser, Token};
use scraper::{ElementRef, Html, Selector};

/// A style sheet in another file is not read, so its usual classes for hiding are listed too.
const NOT_TEXT: &str = "head, script, style, template, noscript, iframe, object, svg, canvas, audio, \
    video, select, datalist, textarea, noembed, noframes, rp, nav, body > footer, dialog:not([open]), \
    [hidden], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=menu], \
    .hidden, .d-none, .sr-only, .visually-hidden";

pub struct Hidden(Vec<Selector>);

impl Hidden {
    pub fn of(page: &Html) -> Self {
        let mut selectors = Vec::from_iter(Selector::parse(NOT_TEXT).ok());
        for sheet in page.root_element().descendent_elements() {
            if sheet.value().name() == "style" && sheet.attr("media") != Some("print") {
                add_hiding_rules(&sheet.text().collect::<String>(), &mut selectors);
            }
        }
        Self(selectors)
    }

    pub fn has(&self, element: ElementRef) -> bool {
        element.attr("style").is_some_and(hides)
            || self.0.iter().any(|selector| selector.matches(&element))
    }
}

/// Rules for print and for some sizes of screen are passed over: their text shows on the others.
fn add_hiding_rules(css: &str, selectors: &mut Vec<Selector>) {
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
                if matches!(head, "@media screen" | "@media all") || head.starts_with("@layer") {
                    add_hiding_rules(body, selectors);
                } else if hides(body) {
                    // One selector that is not understood must not spoil the others.
                    let each =
                        || head.split(',').filter_map(|one| Selector::parse(one).ok()).collect();
                    selectors
                        .extend(Selector::parse(head).map_or_else(|_| each(), |all| vec![all]));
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

fn hides(declarations: &str) -> bool {
    let compact = declarations.replace(char::is_whitespace, "").to_ascii_lowercase();
    compact.split(';').any(|declaration| {
        let declaration = declaration.rsplit("*/").next().unwrap_or_default();
        let declaration = declaration.split(['!', '/']).next().unwrap_or_default();
        matches!(
            declaration,
            "display:none"
                | "visibility:hidden"
                | "visibility:collapse"
                | "opacity:0"
                | "mso-hide:all"
        )
    })
}
