//! Text in OpenDocument that has the colour of what is behind it.

use foldhash::{HashMap, HashSet};

use super::floats::{Floats, Page};
use super::styles::Styles;
use super::xml::Element;
use crate::formats::convert::paint::{Colours, Look, Paint};

const SHAPES: [&str; 6] = ["frame", "custom-shape", "rect", "ellipse", "polygon", "path"];
/// LibreOffice chooses the automatic colour of text so that it can be read.
const BARE: Colours = Colours { ink: Paint::Varied, behind: Paint::Clear };

pub fn remove_unreadable(parts: &mut [(&str, Element)]) {
    // The automatic styles of `styles.xml` are for headers, and reuse the names of the content's.
    let lists = parts.iter().flat_map(|(name, root)| {
        root.children().filter(|list| *name == "content.xml" || !list.is("automatic-styles"))
    });
    let styles = read_styles(&lists.flat_map(Element::children).collect::<Vec<_>>());
    let everything =
        || parts.iter().flat_map(|(_, root)| root.children()).flat_map(Element::children);
    let sunken: HashSet<_> = everything()
        .filter(|style| style.children().any(lies_behind_text))
        .filter_map(|style| Some(style.attribute("name")?.to_owned()))
        .collect();
    let is_backdrop =
        |it: &Element| it.attribute("style-name").is_some_and(|it| sunken.contains(it));
    // These belong to no place in the text.
    let has_stationery = everything().any(|it| match it.name() {
        "master-page" => it.has(&|it| SHAPES.contains(&it.name()) && is_backdrop(it)),
        _ => it.children().any(|it| SHAPES.contains(&it.name()) && is_backdrop(it)),
    });
    let papers = everything()
        .filter_map(|it| it.at(&["page-layout-properties"]).or(it.at(&["drawing-page-properties"])))
        .map(|properties| fill(properties).unwrap_or(Paint::Clear).over(Paint::WHITE));
    let paper = papers.chain(has_stationery.then_some(Paint::Varied)).reduce(Paint::partly);
    let Some((_, content)) = parts.iter_mut().find(|(name, _)| *name == "content.xml") else {
        return;
    };
    let floats = Floats::of(content, paper.unwrap_or(Paint::WHITE), &|element, page: &mut Page| {
        let is_shape = SHAPES.contains(&element.name());
        page.shapes += usize::from(is_shape);
        page.has_backdrop |= is_shape && is_backdrop(element);
        true
    });
    Walk { styles, floats, columns: Vec::new(), column: 0, row_style: None }
        .hide(content, BARE, false);
}

/// Each is known as `family/name`.
fn read_styles(all: &[&Element]) -> Styles {
    let format_ink = |format: &Element| {
        let ink = Paint::parse(format.at(&["text-properties"])?.attribute("color")?);
        Some(if format.contains("map") { Paint::Varied } else { ink })
    };
    let formats: HashMap<_, _> = (all.iter().filter(|it| it.name().ends_with("-style")))
        .filter_map(|format| Some((format.attribute("name")?, format_ink(format)?)))
        .collect();
    let mut styles = Styles::default();
    for style in all.iter().filter(|style| style.is("style")) {
        let key = |name| Some(format!("{}/{}", style.attribute("family")?, style.attribute(name)?));
        let ink = style.at(&["text-properties"]).and_then(|text| {
            let has =
                |effect| text.attribute(effect).is_some_and(|it| !matches!(it, "none" | "false"));
            let varies =
                ["use-window-font-color", "text-outline", "text-shadow"].into_iter().any(has);
            varies.then_some(Paint::Varied).or(text.attribute("color").map(Paint::parse))
        });
        let format = style.attribute("data-style-name").and_then(|name| formats.get(name));
        // The properties of text come last, and lie on top.
        let fill = style.children().filter_map(fill).reduce(|under, top| top.over(under));
        let look = match style.contains("map") {
            // A condition may give it another style.
            true => Look { ink: Some(Paint::Varied), fill: Some(Paint::Varied) },
            false => Look { ink: format.copied().or(ink), fill },
        };
        styles.add_look(
            &key("name").unwrap_or_default(),
            look,
            key("parent-style-name").as_deref(),
        );
    }
    styles
}

fn fill(properties: &Element) -> Option<Paint> {
    let colour = |name| properties.attribute(name).map(Paint::parse);
    let has_image = properties
        .at(&["background-image"])
        .is_some_and(|image| image.attribute("href").is_some() || image.contains("binary-data"));
    match properties.attribute("fill") {
        _ if has_image || properties.attribute("opacity").is_some_and(|it| it != "100%") => {
            Some(Paint::Varied)
        }
        None => colour("background-color").or(colour("fill-color")),
        Some("none") => colour("background-color").or(Some(Paint::Clear)),
        Some("solid") => colour("fill-color").or(Some(Paint::Varied)),
        Some(_) => Some(Paint::Varied),
    }
}

fn lies_behind_text(properties: &Element) -> bool {
    properties.attribute("run-through") == Some("background")
        && matches!(properties.attribute("wrap"), None | Some("run-through"))
}

struct Walk {
    styles: Styles,
    floats: Floats,
    /// Of the sheet under way: where each run of columns ends, and the style of its cells.
    columns: Vec<(u64, Option<String>)>,
    column: u64,
    row_style: Option<String>,
}

impl Walk {
    /// Whether it hid anything.
    fn hide(&mut self, element: &mut Element, mut colours: Colours, mut is_in_box: bool) -> bool {
        self.floats.pass(element);
        let repeats = element.number::<u32>("number-columns-repeated").map_or(1, u64::from);
        let for_cells = || element.attribute("default-cell-style-name").map(str::to_owned);
        let mut style = element.attribute("style-name");
        let family = match element.name() {
            "p" | "h" => "paragraph",
            "span" => "text",
            "a" => {
                colours.ink = Paint::Varied;
                "text"
            }
            "note" => {
                colours = BARE;
                ""
            }
            "table" => {
                self.columns.clear();
                "table"
            }
            "table-column" => {
                let end = self.columns.last().map_or(0, |(end, _)| *end) + repeats;
                self.columns.push((end, for_cells()));
                ""
            }
            "table-row" => {
                (self.column, self.row_style) = (0, for_cells());
                "table-row"
            }
            "table-cell" | "covered-table-cell" => {
                let at = self.columns.partition_point(|(end, _)| *end <= self.column);
                let of_column = self.columns.get(at).and_then(|(_, style)| style.as_deref());
                style = style.or(self.row_style.as_deref()).or(of_column);
                self.column += repeats;
                "table-cell"
            }
            name if SHAPES.contains(&name) => {
                // A shape's fill may come from defaults that are not written down.
                let behind = if name == "frame" { Paint::Clear } else { Paint::Varied };
                (colours, is_in_box) = (Colours { behind, ..BARE }, true);
                "graphic"
            }
            name => name,
        };
        if let Some(style) = style {
            colours = colours.with(self.styles.look(&format!("{family}/{style}")));
        }
        let behind = colours.behind.over(self.floats.behind(is_in_box));
        let mut has_hidden = Colours { behind, ..colours }.hide_text();
        if has_hidden {
            element.blank_text();
        }
        for child in element.children_mut() {
            has_hidden |= self.hide(child, colours, is_in_box);
        }
        if has_hidden && element.is("table-cell") {
            // Its value is also among its attributes.
            element.retain_attributes(|name| name.starts_with(b"number-") || name == b"style-name");
        }
        has_hidden
    }
}
