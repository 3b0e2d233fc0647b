//! What Word hides: hidden text and shapes, and tracked deletions. `anydoc` never reads comments,
//! headers or footers.

use super::styles::Styles;
use super::word_colours::{self, NO_STYLE};
use super::xml::Element;
use crate::formats::convert::markdown::TITLE_LEVEL;
use crate::formats::convert::superscript;

pub fn remove_hidden(parts: &mut [(&str, Element)]) {
    word_colours::remove_unreadable(parts);
    let mut styles = Styles::default();
    let lists = parts.iter().filter(|(_, root)| root.is("styles"));
    for style in lists.flat_map(|(_, root)| root.children()) {
        let name = style.attribute("styleId").unwrap_or_default();
        styles.add(name, vanishes(style), style.value(&["basedOn"]));
        if style.has_flag("default") && style.attribute("type") == Some("paragraph") {
            styles.add(NO_STYLE, None, Some(name));
        }
    }
    for (_, root) in parts {
        match root.name() {
            "document" | "footnotes" | "endnotes" => prune(root, &styles, false),
            "styles" => mark_title(root),
            _ => {}
        }
    }
}

/// `anydoc` would make a title a heading like any chapter's.
fn mark_title(styles: &mut Element) {
    for name in styles.children_mut().flat_map(Element::children_mut).filter(|it| it.is("name")) {
        if name.attribute("val").is_some_and(|name| name.eq_ignore_ascii_case("title")) {
            name.set_attribute(&name.qualified("val"), &format!("heading {TITLE_LEVEL}"));
        }
    }
}

/// `is_hidden`: by the style of an enclosing paragraph or table.
fn prune(parent: &mut Element, styles: &Styles, is_hidden: bool) {
    parent.retain_children(|element| {
        let style = [["rPr", "rStyle"], ["pPr", "pStyle"], ["tblPr", "tblStyle"]]
            .iter()
            .find_map(|path| element.value(path))
            .or(element.is("p").then_some(NO_STYLE));
        let is_hidden = is_hidden || style.is_some_and(|style| styles.hides(style));
        // Read first, since pruning takes the signs of a tracked change out.
        let has_lost_mark = element.is("p") && (is_hidden || has_hidden_mark(element));
        let goes = match element.name() {
            "del" | "moveFrom" => true,
            "r" if vanishes(element).unwrap_or(is_hidden) => {
                // A field that lost its end would swallow the rest of the paragraph.
                element.retain_children(|child| child.is("fldChar"));
                !element.contains("fldChar")
            }
            "r" => {
                if element.value(&["rPr", "vertAlign"]) == Some("superscript") {
                    let texts = element.children_mut().filter(|child| child.is("t"));
                    texts.for_each(|text| text.map_text(superscript::raise));
                }
                false
            }
            "tr" => [["trPr", "del"], ["trPr", "hidden"]]
                .iter()
                .any(|at| is_on(element, at) == Some(true)),
            "tc" => element.at(&["tcPr", "cellDel"]).is_some(),
            // A table of contents repeats the headings, with numbers of pages that are not kept.
            "sdt" => {
                element.value(&["sdtPr", "docPartObj", "docPartGallery"])
                    == Some("Table of Contents")
            }
            _ => is_hidden_shape(element),
        };
        if element.is("noBreakHyphen") {
            // `anydoc` would drop it, and make 1015 of 10-15.
            element.rename("t");
            element.set_text("-");
        } else if !goes {
            prune(element, styles, is_hidden);
        }
        // A paragraph that is all gone must not take a number in its list.
        !(goes || has_lost_mark && !element.contains("t"))
    });
}

fn has_hidden_mark(paragraph: &Element) -> bool {
    ["del", "moveFrom", "vanish"]
        .iter()
        .any(|sign| is_on(paragraph, &["pPr", "rPr", sign]) == Some(true))
}

fn is_hidden_shape(element: &Element) -> bool {
    let is_flagged =
        |child: &Element| matches!(child.name(), "docPr" | "cNvPr") && child.has_flag("hidden");
    element.children().any(is_flagged)
        || element
            .attribute("style")
            .is_some_and(|css| css.replace(' ', "").contains("visibility:hidden"))
}

fn vanishes(element: &Element) -> Option<bool> {
    is_on(element, &["rPr", "vanish"])
}

fn is_on(element: &Element, path: &[&str]) -> Option<bool> {
    Some(!matches!(element.at(path)?.attribute("val"), Some("0" | "false" | "off")))
}
