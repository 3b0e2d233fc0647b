//! Text that nobody can read on the page: it lies under a filled box or a picture, or has the colour
//! of what is behind it. Drawing a black box is how many people redact a PDF.

use std::collections::BTreeMap;

use lopdf::content::Operation;
use lopdf::{Document, Object, ObjectId, StringFormat};

use super::drawing::{Drawing, rectangle};
use super::layers::Layers;
use super::layout::{self, Area, FILLS, Glyph, Layout, Surveyor, Text};
use crate::formats::convert::geometry::Bounds;
use crate::formats::convert::paint::Paint;

/// Areas are sorted into strips of the page, so that a glyph is compared with few of them.
const STRIPS: usize = 256;
const STRIP_HEIGHT: f32 = 4.0;
/// Pictures that lie on the text over this much of a page are its scan, and the text is what a
/// program recognised in them.
const SCANNED_SHARE: f32 = 0.75;
/// No real tree of pages is deeper, and a damaged one may be a circle.
const MAX_ANCESTORS: usize = 64;

/// A text, and which of its glyphs can be read.
pub type Verdict = (Text, Vec<bool>);

/// For each page and form, the texts that [`remove`] must change, in their order. A form that is
/// drawn several times keeps what can be read anywhere.
pub fn find(
    drawings: &BTreeMap<ObjectId, Drawing>,
    layers: &Layers,
    pdf: &Document,
) -> lopdf::Result<BTreeMap<ObjectId, Vec<Verdict>>> {
    let mut surveyor = Surveyor::new(drawings, layers, pdf);
    // `None` once all of a text was readable.
    let mut verdicts = BTreeMap::<_, Option<Verdict>>::new();
    for page in pdf.page_iter().filter(|page| may_be_in(*page, &drawings[page], pdf)) {
        for (text, readable) in judge(surveyor.page(page)?, size_of(page, pdf)) {
            let source = text.source;
            let needs_change =
                readable.contains(&false) || source.0 != page && text.ink.is_like(Paint::WHITE);
            match verdicts.get_mut(&source) {
                Some(Some((_, known))) => {
                    known.iter_mut().zip(readable).for_each(|(known, here)| *known |= here);
                }
                None if needs_change => drop(verdicts.insert(source, Some((text, readable)))),
                None if source.0 != page => drop(verdicts.insert(source, None)),
                _ => {}
            }
        }
    }
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for verdict in verdicts.into_values().flatten() {
        found.entry(verdict.0.source.0).or_default().push(verdict);
    }
    Ok(found)
}

/// The other glyphs keep their places. `pdf-inspector` drops all white text in a form, even on a
/// dark ground, so what stays of that is made black.
pub fn remove(verdicts: &[Verdict], operations: &mut Vec<Operation>) {
    verdicts.iter().for_each(|(text, readable)| keep_only(readable, text, operations));
    let white = verdicts.iter().filter(|(text, _)| text.ink.is_like(Paint::WHITE));
    let mut white = white.map(|(text, _)| text.source.1).peekable();
    for (index, operation) in std::mem::take(operations).into_iter().enumerate() {
        let is_white = white.next_if_eq(&index).is_some();
        let grey = |level| is_white.then(|| Operation::new("g", vec![Object::Integer(level)]));
        operations.extend(grey(0).into_iter().chain(spelled_out(operation)).chain(grey(1)));
    }
}

/// A quick look, which spares a page of plain text a second parse.
fn may_be_in(page: ObjectId, drawing: &Drawing, pdf: &Document) -> bool {
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'/';
    let words = drawing.content.split(is_gap).filter(|word| !word.is_empty());
    let is_sign = |(before, word): (&[u8], &[u8])| match word {
        b"g" | b"rg" | b"sc" | b"scn" => {
            [&b"1"[..], b"0.9", b".9"].iter().any(|light| before.starts_with(light))
        }
        b"k" | b"Do" | b"BI" => true,
        _ => FILLS.iter().any(|fill| fill.as_bytes() == word),
    };
    words.clone().zip(words.skip(1)).any(is_sign)
        || layout::covering_annotations(page, pdf).next().is_some()
}

fn size_of(page: ObjectId, pdf: &Document) -> Bounds {
    let lineage = std::iter::successors(pdf.get_dictionary(page).ok(), |node| {
        pdf.get_dict_in_dict(node, b"Parent").ok()
    });
    let mut sizes = lineage.take(MAX_ANCESTORS).filter_map(|node| {
        rectangle(node, b"CropBox", pdf).or_else(|| rectangle(node, b"MediaBox", pdf))
    });
    sizes.next().unwrap_or(Bounds { low: [0.0; 2], high: [612.0, 792.0] })
}

fn judge(Layout { areas, texts }: Layout, page: Bounds) -> Vec<Verdict> {
    let strip = |height: f32| ((height / STRIP_HEIGHT) as usize).min(STRIPS - 1);
    let mut strips = vec![Vec::new(); STRIPS];
    for area in &areas {
        (strip(area.bounds.low[1])..=strip(area.bounds.high[1]))
            .for_each(|at| strips[at].push(area));
    }
    let first_text = texts.first().map_or(0, |text| text.order);
    let on_text = areas.iter().filter(|area| area.is_opaque_picture && area.order > first_text);
    let pictured: f32 = on_text.map(|picture| picture.bounds.within(page).area()).sum();
    let is_scan = pictured >= SCANNED_SHARE * page.area();
    let judge_text = |text: Text| {
        let pictures_hide = !is_scan && !text.is_inkless;
        let covers = |area: &&&Area| {
            area.order > text.order
                && (area.paint != Paint::Varied || area.is_opaque_picture && pictures_hide)
        };
        let (mut readable, mut is_cut) = (Vec::new(), false);
        for (at, glyph) in text.glyphs.iter().enumerate() {
            let here =
                strips[strip(glyph.centre[1])].iter().filter(|it| it.bounds.contains(glyph.centre));
            let cover = here.clone().find(covers);
            let behind =
                here.rev().find(|it| it.order < text.order).map_or(Paint::WHITE, |it| it.paint);
            // By a guess at their widths, the last fifth may reach past the line's real end.
            let is_within_line = at * 5 < text.glyphs.len() * 4;
            is_cut |= cover.is_some_and(|it| is_within_line || it.paint.is_like(Paint::BLACK));
            readable.push(cover.is_none() && !behind.is_like(text.ink));
        }
        if !text.has_known_widths {
            // Nobody can say where a box ends among these glyphs, so they stay or go together.
            let stays = !is_cut && readable.contains(&true);
            readable.fill(stays);
        }
        (text, readable)
    };
    texts.into_iter().map(judge_text).collect()
}

/// Makes the operation's last operand an array in which each of the other glyphs is a gap.
fn keep_only(readable: &[bool], text: &Text, operations: &mut [Operation]) {
    let mut glyphs = text.glyphs.iter().zip(readable).peekable();
    let mut kept = Vec::new();
    for (index, piece) in layout::pieces(&operations[text.source.1]).iter().enumerate() {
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
    if let Some(operand) = operations[text.source.1].operands.last_mut() {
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
