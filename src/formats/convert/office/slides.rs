//! What a slide show leaves out: speaker notes, hidden slides and shapes, and what lies beside a slide.

use std::collections::BTreeMap;

use super::package::Parts;
use super::xml::Element;
use super::{links, slide_colours};
use crate::formats::convert::superscript;
use crate::model::path;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/package/2006/relationships";
const LINK_TO_SLIDE: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";

/// `anydoc` marks the start only of a slide that is linked to, so each gets a link to itself.
/// Returns the lists of links of those that had none.
pub fn mark_starts(parts: &mut Parts) -> Vec<(String, Element<'static>)> {
    let slides = parts.iter().filter(|(_, root)| root.is("sld"));
    let link_to = |slide| {
        let name = path::file_name(slide);
        let link =
            [("xmlns", RELATIONSHIPS), ("Id", "self"), ("Type", LINK_TO_SLIDE), ("Target", name)];
        Element::new("Relationship", &link)
    };
    let mut wanted: BTreeMap<_, Element<'static>> =
        slides.map(|(slide, _)| (links::list_of(slide), link_to(slide))).collect();
    for (name, list) in parts {
        wanted.remove(*name).into_iter().for_each(|link| list.push(link));
    }
    let listed = |(name, link)| {
        let mut list = Element::new("Relationships", &[("xmlns", RELATIONSHIPS)]);
        list.push(link);
        (name, list)
    };
    wanted.into_iter().map(listed).collect()
}

/// A hidden slide is emptied and not removed, so that the others keep their numbers.
pub fn remove_hidden(parts: &mut Parts) {
    parts.retain(|(_, root)| !root.is("notes"));
    let size = parts.iter().find_map(|(_, root)| pair(root.at(&["sldSz"])?, ["cx", "cy"]));
    for (_, slide) in parts.iter_mut().filter(|(_, root)| root.is("sld")) {
        let is_hidden = matches!(slide.attribute("show"), Some("0" | "false"));
        slide.retain(&mut |element| {
            if element.is("spTree") {
                element.retain_children(|_| !is_hidden);
                remove_beside(element, [[0.0; 2], size.unwrap_or([f64::MAX; 2])]);
            }
            let baseline = element.at(&["rPr"]).and_then(|it| it.attribute("baseline"));
            if baseline.is_some_and(|height| height.starts_with(|c| matches!(c, '1'..='9'))) {
                element.children_mut().for_each(|text| text.map_text(superscript::raise));
            }
            let mut properties = element.children().filter_map(|child| child.at(&["cNvPr"]));
            !properties.any(|properties| properties.has_flag("hidden"))
        });
    }
    slide_colours::remove_unreadable(parts);
}

/// `visible` is the slide's corners, in the coordinates that the group's members use.
fn remove_beside(group: &mut Element, visible: [[f64; 2]; 2]) {
    group.retain_children(|shape| {
        let frame =
            shape.at(&["xfrm"]).or_else(|| shape.children().find_map(|it| it.at(&["xfrm"])));
        let place = |start: &str, size: &str| {
            Some((
                pair(frame?.at(&[start])?, ["x", "y"])?,
                pair(frame?.at(&[size])?, ["cx", "cy"])?,
            ))
        };
        let Some((start, size)) = place("off", "ext") else { return true };
        let is_upright = frame.is_some_and(|frame| {
            ["rot", "flipH", "flipV"]
                .iter()
                .all(|turn| matches!(frame.attribute(turn), None | Some("0")))
        });
        if let Some((inner_start, inner_size)) = place("chOff", "chExt").filter(|_| is_upright) {
            let inside = |corner: [f64; 2]| {
                [0, 1].map(|at| {
                    inner_start[at] + (corner[at] - start[at]) * inner_size[at] / size[at]
                })
            };
            remove_beside(shape, visible.map(inside));
        }
        !(0..2).any(|at| start[at] >= visible[1][at] || start[at] + size[at] < visible[0][at])
    });
}

fn pair(element: &Element, names: [&str; 2]) -> Option<[f64; 2]> {
    let [x, y] = names.map(|name| element.attribute(name)?.parse().ok());
    Some([x?, y?])
}
