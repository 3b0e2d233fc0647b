//! What a browser does not show of a page, and the navigation around its text.

use scraper::{ElementRef, Html, Selector};

use super::colours::PageColours;
use super::css::{self, Declaration, amount};

/// A style sheet in another file is not read, so its usual classes for hiding are listed too.
const NOT_TEXT: &str = "head, script, style, template, noscript, iframe, object, svg, canvas, audio, \
    video, select, datalist, textarea, noembed, noframes, rp, nav, body > footer, dialog:not([open]), \
    [hidden], [popover], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=menu], \
    .hidden, .d-none, .sr-only, .visually-hidden";

/// So far to the left or up, in any unit, nobody can scroll.
const OFF_SCREEN: f32 = -999.0;

pub struct Hidden {
    selectors: Vec<Selector>,
    pub colours: PageColours,
}

impl Hidden {
    pub fn of(page: &Html) -> Self {
        let (rules, mut selectors) =
            (css::rules(page), Vec::from_iter(Selector::parse(NOT_TEXT).ok()));
        // What is hidden on some screens shows on the others.
        for rule in rules.iter().filter(|rule| !rule.is_conditional && hides(&rule.declarations)) {
            // One selector that is not understood must not spoil the others.
            let head = &rule.selectors;
            let each = || head.split(',').filter_map(|one| Selector::parse(one).ok()).collect();
            selectors.extend(Selector::parse(head).map_or_else(|_| each(), |all| vec![all]));
        }
        Self { selectors, colours: PageColours::of(page, &rules) }
    }

    pub fn has(&self, element: ElementRef) -> bool {
        let style = css::declarations(element.attr("style").unwrap_or_default());
        // Containers often have no size of type, and give their children one again.
        let has_no_size =
            style.iter().any(|it| it.name == "font-size" && amount(&it.value) == Some(0.0))
                && element.child_elements().next().is_none();
        hides(&style) || has_no_size || self.selectors.iter().any(|it| it.matches(&element))
    }
}

fn hides(declarations: &[Declaration]) -> bool {
    let settings = declarations.iter().map(|it| (it.name.as_str(), it.value.as_str()));
    let is_cropped = settings.clone().any(|it| matches!(it, ("overflow" | "overflow-y", "hidden")));
    settings.clone().any(|(name, value)| match (name, value) {
        ("display", "none") | ("visibility", "hidden" | "collapse") | ("mso-hide", "all") => true,
        ("opacity", _) => amount(value) == Some(0.0),
        ("height" | "max-height", _) => is_cropped && amount(value) == Some(0.0),
        ("left" | "top" | "text-indent", _) => amount(value).is_some_and(|it| it <= OFF_SCREEN),
        _ => false,
    })
}
