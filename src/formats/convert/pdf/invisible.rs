//! Text that is drawn without ink. Text recognition lays it over a scan, and there it is the page's
//! text. Anywhere else it is hidden.

use std::collections::BTreeMap;

use foldhash::HashSet;
use lopdf::content::Operation;
use lopdf::{Document, ObjectId};
use memchr::memmem;

use super::drawing::Drawing;

pub const SHOWS_TEXT: [&str; 4] = ["Tj", "TJ", "'", "\""];
/// The rendering modes that neither fill nor stroke.
pub const INKLESS_MODES: [f32; 2] = [3.0, 7.0];

/// A quick look, which spares most pages a second parse.
pub fn may_be_in(drawing: &Drawing) -> bool {
    memmem::find_iter(&drawing.content, "Tr").any(|at| {
        let before = drawing.content[..at].trim_ascii_end();
        before.ends_with(b"3") || before.ends_with(b"7") || before.ends_with(b".0")
    })
}

/// The pages that have a picture and only invisible text, and the forms on them.
pub fn recognised_scans(
    drawings: &BTreeMap<ObjectId, Drawing>,
    pdf: &Document,
) -> HashSet<ObjectId> {
    let scan_at = |page| {
        let (mut parts, mut waiting) = (HashSet::default(), vec![page]);
        let (mut has_picture, mut has_text) = (false, false);
        while let Some(id) = waiting.pop() {
            let Some(drawing) = drawings.get(&id).filter(|_| parts.insert(id)) else { continue };
            let mut ink = Ink::default();
            for operation in drawing.operations().ok()? {
                match (ink.shows_text(&operation), drawing.drawn_by(&operation, pdf)) {
                    (Some(true), _) => return None,
                    (Some(false), _) => has_text = true,
                    (_, Some((_, true))) => has_picture = true,
                    (_, form) => waiting.extend(form.map(|(id, _)| id)),
                }
            }
        }
        (has_picture && has_text).then_some(parts)
    };
    match drawings.values().any(may_be_in) {
        true => pdf.page_iter().filter_map(scan_at).flatten().collect(),
        false => HashSet::default(),
    }
}

/// The picture goes, or `pdf-inspector` would still take the page for a scan.
pub fn reveal(operations: &mut Vec<Operation>, drawing: &Drawing, pdf: &Document) {
    operations.retain(|operation| {
        operation.operator != "Tr" && !matches!(drawing.drawn_by(operation, pdf), Some((_, true)))
    });
}

pub fn remove(operations: &mut Vec<Operation>) {
    let mut ink = Ink::default();
    operations.retain(|operation| ink.shows_text(operation) != Some(false));
}

/// Follows the rendering mode through a drawing.
#[derive(Default)]
struct Ink {
    is_off: bool,
    saved: Vec<bool>,
}

impl Ink {
    /// For an operation that draws text, whether it can be seen.
    fn shows_text(&mut self, Operation { operator, operands }: &Operation) -> Option<bool> {
        match operator.as_str() {
            "Tr" => self.is_off = INKLESS_MODES.contains(&operands.first()?.as_float().ok()?),
            "q" => self.saved.push(self.is_off),
            "Q" => self.is_off = self.saved.pop()?,
            _ => {}
        }
        SHOWS_TEXT.contains(&operator.as_str()).then_some(!self.is_off)
    }
}
