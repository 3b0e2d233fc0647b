//! What LibreOffice hides: hidden text, sections, sheets, rows and columns, comments and tracked
//! deletions. What it hides under a condition counts as hidden.

use std::ops::Range;

use super::open_document_colours;
use super::styles::Styles;
use super::xml::Element;
use crate::formats::convert::markdown::TITLE_LEVEL;

pub fn remove_hidden(parts: &mut [(&str, Element)]) {
    open_document_colours::remove_unreadable(parts);
    let mut styles = Styles::default();
    let lists = parts.iter().flat_map(|(_, root)| root.children());
    for style in lists.flat_map(Element::children).filter(|style| style.is("style")) {
        let name = style.attribute("name").unwrap_or_default();
        let hides = style.children().filter_map(hides_by_property).max();
        styles.add(name, hides, style.attribute("parent-style-name"));
    }
    let Some((_, content)) = parts.iter_mut().find(|(name, _)| *name == "content.xml") else {
        return;
    };
    content.retain(&mut |element| {
        let style = element.attribute("style-name").unwrap_or_default();
        let has_hidden_style = styles.hides(style);
        match element.name() {
            "annotation" | "tracked-changes" | "hidden-text" | "script" => return false,
            "table-cell" if has_hidden_style => empty_cell(element),
            _ if has_hidden_style => return false,
            "table" => {
                let mut hidden = Vec::new();
                find_hidden_columns(element, &mut 0, &mut hidden);
                empty_columns(element, &hidden);
            }
            "table-row" => return !is_collapsed(element),
            "p" | "h" if element.contains("hidden-paragraph") => return false,
            "p" if styles.lineage(style).take(2).any(|name| name == "Title") => {
                element.rename("h");
                element
                    .set_attribute(&element.qualified("outline-level"), &TITLE_LEVEL.to_string());
            }
            _ => return !matches!(element.attribute("display"), Some("none" | "condition")),
        }
        true
    });
}

fn hides_by_property(properties: &Element) -> Option<bool> {
    if properties.attribute("cell-protect") == Some("hidden-and-protected") {
        return Some(true);
    }
    properties.attribute("display").map(|display| display != "true")
}

fn is_collapsed(row_or_column: &Element) -> bool {
    row_or_column.attribute("visibility").is_some_and(|visibility| visibility != "visible")
}

/// `hidden` gets ranges of column numbers, in order and none touching the next.
fn find_hidden_columns(group: &Element, next: &mut u64, hidden: &mut Vec<Range<u64>>) {
    for child in group.children().filter(|child| child.name().contains("column")) {
        if !child.is("table-column") {
            find_hidden_columns(child, next, hidden);
            continue;
        }
        let columns = *next..*next + count(child, "number-columns-repeated");
        *next = columns.end;
        match hidden.last_mut() {
            _ if !is_collapsed(child) => {}
            Some(last) if last.end == columns.start => last.end = columns.end,
            _ => hidden.push(columns),
        }
    }
}

/// A cell that is repeated or merged into a visible column shows there, and stays.
fn empty_columns(rows: &mut Element, hidden: &[Range<u64>]) {
    for row in rows.children_mut().filter(|child| child.name().contains("row")) {
        if !row.is("table-row") {
            empty_columns(row, hidden);
            continue;
        }
        let mut start = 0;
        for cell in row.children_mut() {
            let repeats = count(cell, "number-columns-repeated");
            let end = start + repeats.max(count(cell, "number-columns-spanned"));
            let around = hidden.get(hidden.partition_point(|columns| columns.end <= start));
            if around.is_some_and(|columns| columns.start <= start && end <= columns.end) {
                empty_cell(cell);
            }
            start += repeats;
        }
    }
}

/// A cell's value is also among its attributes.
fn empty_cell(cell: &mut Element) {
    cell.clear();
    cell.retain_attributes(|name| name.starts_with(b"number-"));
}

fn count(element: &Element, attribute: &str) -> u64 {
    element.attribute(attribute).and_then(|count| count.parse::<u32>().ok()).map_or(1, u64::from)
}
