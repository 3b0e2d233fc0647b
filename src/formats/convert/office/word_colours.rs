//! Text in Word that has the colour of what is behind it: its highlight, the shading of its run,
//! paragraph, cell or table, the fill of its text box, or the page.

use super::floats::{Floats, Page};
use super::styles::Styles;
use super::table_regions::{self, Position, Switches};
use super::theme::Theme;
use super::xml::Element;
use crate::formats::convert::paint::{Colours, Look, Paint};

/// Stands for the style of a paragraph that names none.
pub const NO_STYLE: &str = "(default)";
const OLD_SHAPES: [&str; 4] = ["shape", "rect", "roundrect", "oval"];
/// In points. A lower picture in a header or a footer stays in the margin.
const MARGIN: f32 = 108.0;
const UNITS_IN_A_POINT: f32 = 12_700.0;

pub fn remove_unreadable(parts: &mut [(&str, Element)]) {
    let (texts, others): (Vec<_>, Vec<_>) = (parts.iter_mut().map(|(_, root)| root))
        .partition(|root| matches!(root.name(), "document" | "footnotes" | "endnotes"));
    let others = || others.iter().map(|root| &**root);
    let list = others().find(|root| root.is("styles"));
    let styles = list.map(read_styles).unwrap_or_default();
    let defaults = list.and_then(|list| list.at(&["docDefaults", "rPrDefault"]));
    let ink = defaults.and_then(|it| look(it).ink).unwrap_or(Paint::Varied);
    let has_stationery =
        others().any(|root| matches!(root.name(), "hdr" | "ftr") && reaches_text(root));
    let paper = match texts.iter().find_map(|root| root.at(&["background"])) {
        _ if has_stationery => Paint::Varied,
        Some(background) if background.contains("fill") => Paint::Varied,
        background => {
            background.and_then(|it| it.attribute("color")).map_or(Paint::WHITE, Paint::parse)
        }
    };
    for root in texts {
        let floats = Floats::of(root, paper, &note_shape);
        let mut walk = Walk { styles: &styles, theme: Theme::among(others()), floats };
        let colours = Colours { ink, behind: Paint::Clear };
        walk.hide(root, Place { colours, is_in_box: false, table: None });
    }
}

/// The part of a table's style for a region is a style of its own here.
fn read_styles(list: &Element) -> Styles {
    let mut styles = Styles::default();
    for style in list.children().filter(|child| child.is("style")) {
        let name = style.attribute("styleId").unwrap_or_default();
        let parent = style.value(&["basedOn"]);
        styles.add_look(name, look(style), parent);
        if style.has_flag("default") && style.attribute("type") == Some("paragraph") {
            styles.add_look(NO_STYLE, Look::default(), Some(name));
        }
        for part in style.children().filter(|child| child.is("tblStylePr")) {
            let region = part.attribute("type").unwrap_or_default();
            let region = region.trim_end_matches("orz").trim_end_matches("ert");
            styles.add_look(&format!("{name}/{region}"), look(part), None);
        }
    }
    styles
}

#[derive(Clone, Copy)]
struct Place<'a> {
    /// `behind` is clear where the page shows.
    colours: Colours,
    is_in_box: bool,
    table: Option<Table<'a>>,
}

#[derive(Clone, Copy)]
struct Table<'a> {
    style: &'a str,
    switches: [Switches; 2],
    /// Of the row and the cell under way.
    positions: [Position; 2],
}

struct Walk<'a> {
    styles: &'a Styles,
    theme: Theme<'a>,
    floats: Floats,
}

impl Walk<'_> {
    fn hide(&mut self, element: &mut Element, around: Place) {
        let table_style;
        let mut place = around;
        let styled = |name: Option<&str>| name.map(|it| self.styles.look(it)).unwrap_or_default();
        let own = match element.name() {
            "r" => look(element).or(styled(element.value(&["rPr", "rStyle"]))),
            "p" => look(element).or(styled(element.value(&["pPr", "pStyle"]).or(Some(NO_STYLE)))),
            "tr" => look(element),
            "tc" => look(element).or(place.table.map(|it| self.of_cell(it)).unwrap_or_default()),
            "tbl" => {
                table_style = element.value(&["tblPr", "tblStyle"]).unwrap_or_default().to_owned();
                let (switches, positions) = (switches(element), Default::default());
                place.table = Some(Table { style: &table_style, switches, positions });
                look(element)
            }
            name if name == "wsp" || OLD_SHAPES.contains(&name) => {
                // It floats free of its paragraph.
                (place.colours.behind, place.is_in_box) = (Paint::Clear, true);
                Look { ink: Some(Paint::Varied), fill: self.fill_of_shape(element) }
            }
            _ => Look::default(),
        };
        place.colours = place.colours.with(own);
        // Word lightens text of the automatic colour on dark shading, but not under the highlighter.
        let is_automatic = place.colours.ink == Paint::Varied && !place.is_in_box;
        if is_automatic && element.value(&["rPr", "highlight"]) == Some("black") {
            place.colours.ink = Paint::BLACK;
        }
        if element.is("t") {
            let behind = place.colours.behind.over(self.floats.behind(place.is_in_box));
            if (Colours { behind, ..place.colours }).hide_text() {
                element.set_text(" ");
                element.set_attribute("xml:space", "preserve");
            }
        }
        self.floats.pass(element);
        let (axis, member) = if element.is("tbl") { (0, "tr") } else { (1, "tc") };
        let count = element.children().filter(|child| child.is(member)).count();
        let mut at = 0;
        for child in element.children_mut() {
            if let Some(table) = place.table.as_mut().filter(|_| child.is(member)) {
                table.positions[axis] = (at, count);
                at += 1;
            }
            self.hide(child, place);
        }
    }

    fn of_cell(&self, Table { style, switches, positions }: Table) -> Look {
        let regions = table_regions::of_cell(switches, positions).flat_map(|region| {
            self.styles
                .lineage(style)
                .map(move |name| self.styles.look(&format!("{name}/{region}")))
        });
        regions.fold(Look::default(), Look::or).or(self.styles.look(style))
    }

    fn fill_of_shape(&self, shape: &Element) -> Option<Paint> {
        let colour = shape.attribute("fillcolor").and_then(|it| it.split(' ').next());
        let is_effect =
            |fill: &Element| fill.attribute("type").or(fill.attribute("opacity")).is_some();
        match shape.attribute("filled") {
            _ if shape.is("wsp") => self.theme.fill_of_shape(shape),
            Some("f" | "false") => None,
            _ if shape.at(&["fill"]).is_some_and(is_effect) => Some(Paint::Varied),
            _ => Some(colour.map_or(Paint::WHITE, Paint::parse)),
        }
    }
}

/// What a run, paragraph, cell, row, table or style sets itself.
fn look(element: &Element) -> Look {
    let highlight = element.value(&["rPr", "highlight"]).filter(|colour| *colour != "none");
    let shadings = ["rPr", "pPr", "tcPr", "tblPrEx", "tblPr"].iter().filter_map(|properties| {
        let shading = element.at(&[properties, "shd"])?;
        Some(match (shading.attribute("val"), shading.attribute("fill")) {
            (Some("nil"), _) | (Some("clear") | None, Some("auto") | None) => Paint::Clear,
            (Some("clear") | None, Some(fill)) => Paint::parse(fill),
            (Some("solid"), _) => shading.attribute("color").map_or(Paint::Varied, Paint::parse),
            _ => Paint::Varied,
        })
    });
    let has_effect = element.at(&["rPr"]).into_iter().flat_map(Element::children).any(|it| {
        matches!(it.name(), "outline" | "shadow" | "emboss" | "imprint" | "glow" | "textOutline")
            && it.attribute("val") != Some("0")
            && it.attribute("w").or(it.attribute("rad")).or(it.attribute("blurRad")) != Some("0")
    });
    let ink = element.value(&["rPr", "color"]).map(Paint::parse);
    Look {
        ink: has_effect.then_some(Paint::Varied).or(ink),
        fill: highlight.map(Paint::parse).into_iter().chain(shadings).reduce(Paint::over),
    }
}

fn switches(table: &Element) -> [Switches; 2] {
    let look = table.at(&["tblPr", "tblLook"]);
    let bits = look.and_then(|it| u16::from_str_radix(it.attribute("val")?, 16).ok());
    let is_set = |name: &str, bit: u16| match look.filter(|it| it.attribute(name).is_some()) {
        Some(look) => look.has_flag(name),
        None => bits.unwrap_or(0x4a0) & bit != 0,
    };
    [
        ("firstRow", "lastRow", "noHBand", 0x20, 0x200),
        ("firstColumn", "lastColumn", "noVBand", 0x80, 0x400),
    ]
    .map(|(first, last, no_bands, first_bit, no_bands_bit)| Switches {
        first: is_set(first, first_bit),
        last: is_set(last, first_bit << 1),
        bands: !is_set(no_bands, no_bands_bit),
    })
}

fn note_shape(element: &Element, page: &mut Page) -> bool {
    let name = element.name();
    page.shapes += usize::from(matches!(name, "wsp" | "pic") || OLD_SHAPES.contains(&name));
    page.has_backdrop |= is_backdrop(element);
    // It repeats a shape for older programs.
    name != "Fallback"
}

/// Text flows around a shape that wraps it. A watermark of words is too faint to carry text.
fn is_backdrop(element: &Element) -> bool {
    match element.name() {
        "anchor" => {
            let wraps = |it: &Element| it.name().starts_with("wrap") && !it.is("wrapNone");
            element.has_flag("behindDoc") && !element.children().any(wraps)
        }
        name if name == "group" || OLD_SHAPES.contains(&name) => {
            old_style(element, "z-index").is_some_and(|it| it < 0.0)
                && !element.contains("textpath")
        }
        _ => false,
    }
}

/// Whether a header or a footer has a shape that lies behind the text of its pages. All of them
/// lie behind it, whatever they say.
fn reaches_text(element: &Element) -> bool {
    let height = match element.name() {
        "anchor" => {
            element.at(&["extent"]).and_then(|it| Some(it.number::<f32>("cy")? / UNITS_IN_A_POINT))
        }
        _ => old_style(element, "height").filter(|_| is_backdrop(element)),
    };
    height.is_some_and(|height| height > MARGIN) || element.children().any(reaches_text)
}

fn old_style(shape: &Element, name: &str) -> Option<f32> {
    let mut settings = shape.attribute("style")?.split(';').filter_map(|it| it.split_once(':'));
    let value = settings.find(|(own, _)| own.trim() == name)?.1.trim();
    let (number, points) = value.strip_suffix("in").map_or((value, 1.0), |it| (it, 72.0));
    Some(number.trim_end_matches("pt").parse::<f32>().ok()? * points)
}
