//! Text in Word that has the colour of what is behind it: blacked out with the highlighter, or white
//! on the bare page. Where a style, a table or a picture may colour the background, it stays.

use super::xml::Element;

const WHITE: &str = "FFFFFF";
const BLACK: &str = "000000";

pub fn remove_unreadable(parts: &mut [(&str, Element)]) {
    let may_colour_page =
        |root: &Element| ["background", "anchor", "pict"].iter().any(|name| root.contains(name));
    let page = (!parts.iter().any(|(_, root)| may_colour_page(root))).then_some(WHITE);
    for (_, root) in parts {
        if matches!(root.name(), "document" | "footnotes" | "endnotes") {
            hide(root, page);
        }
    }
}

/// `behind` is the colour around the element, if that is known.
fn hide(element: &mut Element, behind: Option<&str>) {
    let properties = ["rPr", "pPr", "tcPr"].iter().find_map(|name| element.at(&[name]));
    let setting = |name: &str| properties?.at(&[name]);
    let value = |name: &str| setting(name)?.attribute("val");
    let is_styled = matches!(element.name(), "tbl" | "txbxContent")
        || value("pStyle").or(value("rStyle")).is_some();
    let highlight = value("highlight").filter(|colour| *colour != "none");
    let shading = setting("shd").filter(|shading| shading.attribute("fill") != Some("auto"));
    let behind = match (highlight, shading) {
        (Some("black"), _) => Some(BLACK),
        (Some("white"), _) => Some(WHITE),
        (Some(_), _) => None,
        (_, Some(shading)) if value("shd") == Some("clear") => shading.attribute("fill"),
        _ => behind.filter(|_| !is_styled && setting("shd").is_none()),
    }
    .map(str::to_ascii_uppercase);
    if !element.is("r") {
        return element.children_mut().for_each(|child| hide(child, behind.as_deref()));
    }
    // Word lightens text of the automatic colour on dark shading, but not under the highlighter.
    let ink = value("color").filter(|colour| *colour != "auto").or(highlight.and(Some(BLACK)));
    if ink.zip(behind).is_some_and(|(ink, behind)| ink.eq_ignore_ascii_case(&behind)) {
        element.retain_children(|child| !child.is("t"));
    }
    element.children_mut().for_each(|child| hide(child, None));
}
