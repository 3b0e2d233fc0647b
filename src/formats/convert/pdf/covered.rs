//! Text that nobody can read on the page: it lies under a filled box, or has the colour of what is
//! behind it. Drawing a black box is how many people redact a PDF.

use lopdf::content::Operation;
use lopdf::{Document, Object, ObjectId, StringFormat};

use super::drawing::{Drawing, has_subtype};
use super::geometry::{Bounds, numbers};
use super::layout::{self, Area, Colour, FILLS, Fonts, Glyph, Layout, Text};

const WHITE: Colour = [1.0; 3];
const BLACK: Colour = [0.0; 3];
/// Areas are sorted into strips of the page, so that a glyph is compared with few of them.
const STRIPS: usize = 256;
const STRIP_HEIGHT: f32 = 4.0;

/// A quick look, which spares a page of plain text a second parse.
pub fn may_be_in(id: ObjectId, drawing: &Drawing, pdf: &Document) -> bool {
    let words = drawing.content.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_sign = |(before, word): (&[u8], &[u8])| match word {
        b"g" | b"rg" | b"sc" | b"scn" => before.starts_with(b"1"),
        _ => word == b"k" || FILLS.iter().any(|fill| fill.as_bytes() == word),
    };
    words.clone().zip(words.skip(1)).any(is_sign) || !annotated_boxes(id, pdf).is_empty()
}

/// Whether it changed anything. The other glyphs keep their places.
pub fn remove(
    operations: &mut Vec<Operation>,
    id: ObjectId,
    drawing: &Drawing,
    fonts: &mut Fonts,
    pdf: &Document,
) -> bool {
    let Layout { mut areas, texts } = Layout::of(operations, drawing, fonts, pdf);
    areas.extend(annotated_boxes(id, pdf));
    // A form may be drawn on anything.
    let paper = pdf.get_dictionary(id).is_ok().then_some(WHITE);
    let strip = |height: f32| ((height / STRIP_HEIGHT) as usize).min(STRIPS - 1);
    let mut strips = vec![Vec::new(); STRIPS];
    for area in &areas {
        (strip(area.bounds.low[1])..=strip(area.bounds.high[1]))
            .for_each(|at| strips[at].push(area));
    }
    let mut has_changed = false;
    for text in &texts {
        let (mut readable, mut is_blacked_out) = (Vec::new(), false);
        for glyph in &text.glyphs {
            let here =
                strips[strip(glyph.centre[1])].iter().filter(|it| it.bounds.contains(glyph.centre));
            let cover = here.clone().filter(|it| it.order > text.order).find_map(|it| it.colour);
            let behind = here.rev().find(|it| it.order < text.order).map_or(paper, |it| it.colour);
            is_blacked_out |= are_alike(cover, Some(BLACK));
            readable.push(cover.is_none() && !are_alike(behind, text.colour));
        }
        if !text.has_known_widths {
            // Nobody can say where a box ends among these glyphs, so they stay or go together.
            let stays = !is_blacked_out && readable.contains(&true);
            readable.fill(stays);
        }
        if readable.contains(&false) {
            keep_only(&readable, text, operations);
            has_changed = true;
        }
    }
    if has_changed {
        *operations = std::mem::take(operations).into_iter().flat_map(spelled_out).collect();
    }
    has_changed
}

/// Boxes that a viewer's drawing tools have laid over a page, and marks for redaction.
fn annotated_boxes(page: ObjectId, pdf: &Document) -> Vec<Area> {
    let annotations = pdf.get_page_annotations(page).unwrap_or_default();
    let boxes = annotations.into_iter().filter_map(|annotation| {
        let array = |key: &[u8]| annotation.get_deref(key, pdf).and_then(Object::as_array).ok();
        let is_opaque = !annotation.get(b"CA").and_then(Object::as_float).is_ok_and(|it| it < 1.0);
        let colour = match has_subtype(annotation, b"Square") && is_opaque {
            true => layout::colour(array(b"IC")?)?,
            false => has_subtype(annotation, b"Redact").then_some(BLACK)?,
        };
        let [left, bottom, right, top] = numbers(array(b"Rect")?)?;
        let bounds = Bounds::around(&[[left, bottom], [right, top]], 0.0);
        Some(Area { order: usize::MAX, bounds, colour: Some(colour) })
    });
    boxes.collect()
}

fn are_alike(one: Option<Colour>, other: Option<Colour>) -> bool {
    one.zip(other).is_some_and(|(one, other)| (0..3).all(|at| (one[at] - other[at]).abs() < 0.02))
}

/// Makes the operation's last operand an array in which each of the other glyphs is a gap.
fn keep_only(readable: &[bool], text: &Text, operations: &mut [Operation]) {
    let mut glyphs = text.glyphs.iter().zip(readable).peekable();
    let mut kept = Vec::new();
    for (index, piece) in layout::pieces(&operations[text.order]).iter().enumerate() {
        let Ok(string) = piece.as_str() else {
            kept.push(piece.clone());
            continue;
        };
        while let Some((Glyph { bytes, advance, .. }, is_readable)) =
            glyphs.next_if(|(glyph, _)| glyph.piece == index)
        {
            let code = &string[bytes.clone()];
            match (kept.last_mut(), is_readable) {
                (Some(Object::String(last, _)), true) => last.extend(code),
                (Some(Object::Real(gap)), false) => *gap -= advance,
                (_, true) => kept.push(Object::String(code.to_vec(), StringFormat::Hexadecimal)),
                (_, false) => kept.push(Object::Real(-advance)),
            }
        }
    }
    if let Some(operand) = operations[text.order].operands.last_mut() {
        *operand = Object::Array(kept);
    }
}

/// Only `TJ` takes an array. And marked content must lose its copy of the text.
fn spelled_out(Operation { operator, mut operands }: Operation) -> Vec<Operation> {
    let step = |operator: &str, operands: &[Object]| Operation::new(operator, operands.to_vec());
    match (operator.as_str(), &mut operands[..]) {
        ("Tj", text @ [Object::Array(_)]) => return vec![step("TJ", text)],
        ("'", text @ [Object::Array(_)]) => return vec![step("T*", &[]), step("TJ", text)],
        ("\"", all @ [_, _, Object::Array(_)]) => {
            let spacing = [step("Tw", &all[..1]), step("Tc", &all[1..2])];
            return spacing.into_iter().chain([step("T*", &[]), step("TJ", &all[2..])]).collect();
        }
        ("BDC", [_, Object::Dictionary(properties)]) => drop(properties.remove(b"ActualText")),
        _ => {}
    }
    vec![Operation { operator, operands }]
}
