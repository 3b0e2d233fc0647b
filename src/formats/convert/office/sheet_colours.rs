//! Text in Excel that has the colour of its cell.

use std::ops::RangeInclusive;

use super::links::Related;
use super::theme::Theme;
use super::xml::Element;
use crate::formats::convert::paint::{Colours, Paint};

const THEME_COLOURS: [&str; 12] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
    "hlink", "folHlink",
];
/// The colours that older files name by number, from 8 on. 0 to 7 repeat the first eight.
const PALETTE: &str = "000 fff f00 0f0 00f ff0 f0f 0ff 800000 008000 000080 808000 800080 008080 \
    c0c0c0 808080 99f 936 ffc cff 606 ff8080 06c ccf 000080 f0f ff0 0ff 800080 800000 008080 00f \
    0cf cff cfc ff9 9cf f9c c9f fc9 36f 3cc 9c0 fc0 f90 f60 669 969696 036 396 030 330 930 936 \
    339 333 000 fff";

/// Columns and rows.
type Range = [RangeInclusive<u32>; 2];

pub fn remove_unreadable(parts: &mut [(&str, Element)]) {
    let (sheets, others) = Related::split(parts, "worksheet");
    let Some(styles) = others.roots().find(|root| root.is("styleSheet")) else { return };
    let palette = Palette { theme: Theme::among(others.roots()), styles };
    let formats = palette.formats();
    let strings: Vec<_> =
        others.roots().filter(|root| root.is("sst")).flat_map(Element::children).collect();
    for (name, sheet) in sheets {
        let paper = if sheet.at(&["picture"]).is_some() { Paint::Varied } else { Paint::WHITE };
        let mut restyled = conditional_ranges(sheet);
        restyled.extend(others.of(name).filter_map(|(_, part)| coloured_by_table(part)));
        let rows =
            sheet.children_mut().filter(|it| it.is("sheetData")).flat_map(Element::children_mut);
        for cell in rows.flat_map(Element::children_mut) {
            let Some(format) = formats.get(cell.number::<usize>("s").unwrap_or(0)) else {
                continue;
            };
            let colours = Colours { behind: format.behind.over(paper), ..*format };
            let is_hidden = |run: &Element| {
                let ink = run.at(&["rPr"]).map_or(colours.ink, |font| palette.ink(font));
                Colours { ink, ..colours }.hide_text()
            };
            let text = match cell.attribute("t") {
                Some("s") => cell
                    .at(&["v"])
                    .and_then(|it| strings.get(it.text()?.parse::<usize>().ok()?))
                    .copied(),
                _ => cell.at(&["is"]),
            };
            let rich = text.filter(|text| text.at(&["r"]).is_some());
            let hides = rich.map_or(colours.hide_text(), |text| text.children().any(is_hidden));
            if !hides || is_among(cell, &restyled) {
                continue;
            }
            // Other cells may share the string, so this one gets its own copy.
            let mut runs: Vec<_> = rich.into_iter().flat_map(Element::children).cloned().collect();
            runs.retain(|run| !is_hidden(run));
            cell.set_attribute("t", "inlineStr");
            cell.set_only_child("is", runs);
        }
    }
}

struct Palette<'a> {
    theme: Theme<'a>,
    styles: &'a Element<'a>,
}

impl Palette<'_> {
    /// The colours of each cell format, by its number.
    fn formats(&self) -> Vec<Colours> {
        let list = |name| self.styles.at(&[name]).into_iter().flat_map(Element::children);
        let inks: Vec<_> = list("fonts").map(|font| self.ink(font)).collect();
        let fills: Vec<_> = list("fills").map(|fill| self.fill(fill)).collect();
        let colours = |format: &Element| {
            let pick =
                |all: &[Paint], name| all.get(format.number::<usize>(name).unwrap_or(0)).copied();
            let id = format.attribute("numFmtId");
            let code = list("numFmts").find(|it| it.attribute("numFmtId") == id);
            let ink = code.and_then(|it| ink_of_number_format(it.attribute("formatCode")?));
            Colours {
                ink: ink.or(pick(&inks, "fontId")).unwrap_or(Paint::BLACK),
                behind: pick(&fills, "fillId").unwrap_or(Paint::Clear),
            }
        };
        list("cellXfs").map(colours).collect()
    }

    fn ink(&self, font: &Element) -> Paint {
        font.at(&["color"]).and_then(|colour| self.colour(colour)).unwrap_or(Paint::BLACK)
    }

    fn fill(&self, fill: &Element) -> Paint {
        let colour = fill.at(&["patternFill", "fgColor"]).and_then(|colour| self.colour(colour));
        match fill.at(&["patternFill"]).map(|pattern| pattern.attribute("patternType")) {
            Some(None | Some("none")) => Paint::Clear,
            Some(Some("solid")) => colour.unwrap_or(Paint::Varied),
            _ => Paint::Varied,
        }
    }

    /// `None` if it is automatic.
    fn colour(&self, colour: &Element) -> Option<Paint> {
        // Excel ignores the opacity in the first two of eight digits.
        let rgb = |it: &Element| {
            let digits = it.attribute("rgb")?;
            digits.get(digits.len().saturating_sub(6)..).map(Paint::parse)
        };
        let themed =
            || Some(self.theme.named(THEME_COLOURS.get(colour.number::<usize>("theme")?)?));
        let indexed = || {
            let index: usize = colour.number("indexed")?;
            let own = self
                .styles
                .at(&["colors", "indexedColors"])
                .and_then(|it| it.children().nth(index));
            let usual = PALETTE.split(' ').nth(index.checked_sub(8).unwrap_or(index));
            own.and_then(rgb).or(usual.map(Paint::parse))
        };
        let tint: f32 = colour.number("tint").unwrap_or(0.0);
        Some(themed().or(rgb(colour)).or_else(indexed)?.relit(1.0 - tint.abs(), tint.max(0.0)))
    }
}

/// A code such as `[White]0` overrides the font. With several sections, the value decides.
fn ink_of_number_format(code: &str) -> Option<Paint> {
    let tags = code.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let mut inks = tags.map(|tag| (tag, Paint::parse(tag)));
    let (_, ink) = inks.find(|(tag, ink)| *ink != Paint::Varied || tag.starts_with("Color"))?;
    Some(if code.contains(';') { Paint::Varied } else { ink })
}

fn conditional_ranges(sheet: &Element) -> Vec<Range> {
    let rules = sheet.children().filter(|child| child.is("conditionalFormatting"));
    rules
        .filter_map(|rule| rule.attribute("sqref"))
        .flat_map(|all| all.split(' '))
        .filter_map(range)
        .collect()
}

/// The file only names a table's style. The light ones, and the first seven of the medium ones,
/// have a dark header at most.
fn coloured_by_table(part: &Element) -> Option<Range> {
    if part.is("pivotTableDefinition") {
        return range(part.at(&["location"])?.attribute("ref")?);
    }
    let style = part.at(&["tableStyleInfo"])?.attribute("name")?;
    let medium = style.strip_prefix("TableStyleMedium").and_then(|it| it.parse::<u8>().ok());
    let is_pale = style.starts_with("TableStyleLight") || medium.is_some_and(|it| it <= 7);
    let [columns, rows] = range(part.attribute("ref")?)?;
    Some([columns, if is_pale { *rows.start()..=*rows.start() } else { rows }])
}

fn is_among(cell: &Element, ranges: &[Range]) -> bool {
    let place = cell.attribute("r").and_then(place);
    ranges
        .iter()
        .any(|range| place.is_none_or(|it| (0..2).all(|axis| range[axis].contains(&it[axis]))))
}

fn range(text: &str) -> Option<Range> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    let (first, last) = (place(first)?, place(last)?);
    Some([0, 1].map(|axis| first[axis]..=last[axis]))
}

/// In base 36, columns keep their order.
fn place(name: &str) -> Option<[u32; 2]> {
    let (column, row) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    Some([u32::from_str_radix(column, 36).ok()?, row.parse().ok()?])
}
