//! What a slide show leaves out: speaker notes, hidden slides and shapes, and what lies beside a slide.

use super::package::{Package, Parts};
use super::xml::Element;
use crate::formats::convert::outcome::Fault;
use crate::model::path;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/package/2006/relationships";
const LINK_TO_SLIDE: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";

/// `anydoc` marks the start only of a slide that is linked to, so each gets a link to itself.
pub fn mark_starts(package: &mut Package) -> Result<(), Fault> {
    let slides = package.parse()?.into_iter().filter(|(_, root)| root.is("sld"));
    let slides: Vec<_> = slides.map(|(name, _)| name.to_owned()).collect();
    for slide in slides {
        let name = path::file_name(&slide);
        let links = (package.0)
            .entry(path::join(path::parent(&slide), &format!("_rels/{name}.rels")))
            .or_insert_with(|| format!("<Relationships xmlns='{RELATIONSHIPS}'/>").into_bytes());
        let mut root = Element::parse(links)?;
        let link =
            [("xmlns", RELATIONSHIPS), ("Id", "self"), ("Type", LINK_TO_SLIDE), ("Target", name)];
        root.push("Relationship", &link);
        *links = root.into_xml().map_err(Fault::damaged)?;
    }
    Ok(())
}

/// A hidden slide is emptied and not removed, so that the others keep their numbers.
pub fn remove_hidden(parts: &mut Parts) {
    parts.retain(|(_, root)| !root.is("notes"));
    let size = parts.iter().find_map(|(_, root)| pair(root.at(&["sldSz"])?, ["cx", "cy"]));
    for (_, slide) in parts.iter_mut().filter(|(_, root)| root.is("sld")) {
        let is_hidden = matches!(slide.attribute("show"), Some("0" | "false"));
        slide.retain(&mut |element| {
            if element.is("spTree") {
                element.retain_children(|shape| !is_hidden && is_beside(shape, size) != Some(true));
            }
            let mut properties = element.children().filter_map(|child| child.at(&["cNvPr"]));
            !properties.any(|properties| properties.has_flag("hidden"))
        });
    }
}

fn is_beside(shape: &Element, slide_size: Option<[i64; 2]>) -> Option<bool> {
    let frame =
        shape.at(&["xfrm"]).or_else(|| shape.children().find_map(|child| child.at(&["xfrm"])))?;
    let start = pair(frame.at(&["off"])?, ["x", "y"])?;
    let size = pair(frame.at(&["ext"])?, ["cx", "cy"])?;
    let end = slide_size?;
    Some((0..2).any(|axis| start[axis] >= end[axis] || start[axis].saturating_add(size[axis]) < 0))
}

fn pair(element: &Element, names: [&str; 2]) -> Option<[i64; 2]> {
    let [x, y] = names.map(|name| element.attribute(name)?.parse().ok());
    Some([x?, y?])
}
