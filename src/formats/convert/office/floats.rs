//! The pictures and shapes on each page of a text document. Only the word processor knows where on
//! its page each lies, so one that is set behind the text may be behind any of it.

use super::xml::Element;
use crate::formats::convert::paint::Paint;

#[derive(Clone, Copy, Default)]
pub struct Page {
    pub shapes: usize,
    pub has_backdrop: bool,
}

/// Follows a second walk through the document from page to page.
pub struct Floats {
    pages: Vec<Page>,
    current: usize,
    paper: Paint,
}

impl Floats {
    /// `note` adds what an element is to its page, and says whether to look inside it.
    pub fn of(root: &Element, paper: Paint, note: &impl Fn(&Element, &mut Page) -> bool) -> Self {
        let mut floats = Self { pages: vec![Page::default()], current: 0, paper };
        floats.survey(root, note);
        floats.current = 0;
        floats
    }

    fn survey(&mut self, element: &Element, note: &impl Fn(&Element, &mut Page) -> bool) {
        self.pass(element);
        self.pages.resize(self.current + 1, Page::default());
        if note(element, &mut self.pages[self.current]) {
            element.children().for_each(|child| self.survey(child, note));
        }
    }

    pub fn pass(&mut self, element: &Element) {
        self.current += usize::from(match element.name() {
            "lastRenderedPageBreak" | "soft-page-break" => true,
            "br" => element.attribute("type") == Some("page"),
            _ => false,
        });
    }

    /// What is behind text that has no fill of its own. A text box may lie on any other shape.
    pub fn behind(&self, is_in_box: bool) -> Paint {
        let page = self.pages.get(self.current).copied().unwrap_or_default();
        let may_lie_on_shape = if is_in_box { page.shapes > 1 } else { page.has_backdrop };
        if may_lie_on_shape { Paint::Varied } else { self.paper }
    }
}
