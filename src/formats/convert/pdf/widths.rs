//! How wide a font's glyphs are, in thousandths of its size.

use foldhash::HashMap;
use lopdf::{Dictionary, Document, Object};

use super::drawing::has_subtype;

/// For a font that does not say, such as the fourteen that every viewer has.
const USUAL_WIDTH: f32 = 500.0;

#[derive(Default)]
pub struct Widths {
    pub has_two_byte_codes: bool,
    by_code: HashMap<u16, f32>,
    /// Of the other codes, if the font's widths are known.
    default: Option<f32>,
}

impl Widths {
    pub fn read(font: &Dictionary, pdf: &Document) -> Option<Self> {
        let number = |object: &Object| pdf.dereference(object).ok()?.1.as_float().ok();
        let listed = |first: f32, widths: &[Object]| -> Vec<_> {
            (first as u16..=u16::MAX).zip(widths.iter().filter_map(number)).collect()
        };
        if !has_subtype(font, b"Type0") {
            let widths = font.get_deref(b"Widths", pdf).ok()?.as_array().ok()?;
            let by_code =
                listed(number(font.get(b"FirstChar").ok()?)?, widths).into_iter().collect();
            let widths = Self { has_two_byte_codes: false, by_code, default: Some(0.0) };
            // A Type 3 font has units of its own.
            return (!has_subtype(font, b"Type3")).then_some(widths);
        }
        let mut widths = Self { has_two_byte_codes: true, ..Self::default() };
        if font.get(b"Encoding").and_then(Object::as_name).ok() != Some(b"Identity-H") {
            return Some(widths);
        }
        let glyphs = font.get_deref(b"DescendantFonts", pdf).ok()?.as_array().ok()?.first()?;
        let glyphs = pdf.dereference(glyphs).ok()?.1.as_dict().ok()?;
        widths.default = glyphs.get(b"DW").ok().and_then(number).or(Some(1000.0));
        let mut entries =
            glyphs.get_deref(b"W", pdf).and_then(Object::as_array).into_iter().flatten();
        while let (Some(first), Some(second)) = (entries.next().and_then(number), entries.next()) {
            match pdf.dereference(second).ok()?.1 {
                Object::Array(each) => widths.by_code.extend(listed(first, each)),
                last => {
                    let (codes, width) =
                        (first as u16..=number(last)? as u16, number(entries.next()?)?);
                    widths.by_code.extend(codes.map(|code| (code, width)));
                }
            }
        }
        Some(widths)
    }

    pub fn are_known(&self) -> bool {
        self.default.is_some()
    }

    pub fn of(&self, code: &[u8]) -> f32 {
        let code = code.iter().fold(0, |code, byte| code << 8 | u16::from(*byte));
        self.by_code.get(&code).copied().or(self.default).unwrap_or(USUAL_WIDTH)
    }
}
