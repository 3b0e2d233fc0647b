//! What a browser does not show of a page, and the navigation around its text.

use cssparser::{ParseError, Parser, Token};
use scraper::{ElementRef, Html, Selector};

/// A style sheet in another file is not read, so its usual classes for hiding are listed too.
const NOT_TEXT: &str = "head, script, style, template, noscript, iframe, object, svg, canvas, audio, \
    video, select, datalist, textarea, noembed, noframes, rp, nav, body > footer, dialog:not([open]), \
    [hidden], [popover], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=menu], \
    .hidden, .d-none, .sr-only, .visually-hidden";

/// So far to the left or up, in any unit, nobody can scroll.
const OFF_SCREEN: f32 = -999.0;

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
            || has_no_size(element)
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
                if matches!(head, "@media screen" | "@media only screen" | "@media all")
                    || head.starts_with("@layer")
                {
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
    let settings = compact.split(';').filter_map(|declaration| {
        let declaration = declaration.rsplit("*/").next()?;
        declaration.split(['!', '/']).next()?.split_once(':')
    });
    let is_cropped = settings.clone().any(|it| matches!(it, ("overflow" | "overflow-y", "hidden")));
    settings.clone().any(|(name, value)| match (name, value) {
        ("display", "none") | ("visibility", "hidden" | "collapse") | ("mso-hide", "all") => true,
        ("opacity", _) => amount(value) == Some(0.0),
        ("height" | "max-height", _) => is_cropped && amount(value) == Some(0.0),
        ("left" | "top" | "text-indent", _) => amount(value).is_some_and(|it| it <= OFF_SCREEN),
        _ => false,
    })
}

/// Containers often have no size of type, and give their children one again.
fn has_no_size(element: ElementRef) -> bool {
    let style = element.attr("style").unwrap_or_default().to_ascii_lowercase();
    let mut settings = style.split(';').filter_map(|declaration| declaration.split_once(':'));
    settings.any(|(name, value)| name.trim() == "font-size" && amount(value.trim()) == Some(0.0))
        && element.child_elements().next().is_none()
}

/// A CSS value without its unit.
fn amount(value: &str) -> Option<f32> {
    value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse().ok()
}
