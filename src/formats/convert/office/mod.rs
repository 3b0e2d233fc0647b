//! Word, PowerPoint, Excel, OpenDocument and CSV. `anydoc` reads them, but it reads hidden content
//! too, so it is given a copy of the file from which that has been taken out.

pub mod csv;
mod floats;
mod links;
mod open_document;
mod open_document_colours;
mod package;
mod sheet_colours;
mod slide_colours;
mod slides;
mod styles;
mod table_regions;
mod theme;
mod word;
mod word_colours;
mod xml;

use anydoc::ConvertError;
use anydoc::model::Document;

use super::outcome::Fault;
use crate::formats::Format;
use package::{Package, Parts};
use xml::Element;

pub fn read(format: Format, bytes: &[u8]) -> Result<Document, Fault> {
    let (kind, remove_hidden): (_, fn(&mut Parts)) = match format {
        Format::Docx => (anydoc::Format::Docx, |parts| word::remove_hidden(parts)),
        Format::Pptx => (anydoc::Format::Pptx, slides::remove_hidden),
        Format::Xlsx => (anydoc::Format::Excel, |parts| {
            mark_flattened_cells(parts);
            sheet_colours::remove_unreadable(parts);
        }),
        Format::Odt => (anydoc::Format::Odt, |parts| open_document::remove_hidden(parts)),
        _ => (anydoc::Format::Ods, |parts| open_document::remove_hidden(parts)),
    };
    let package = Package::unpack(bytes)?;
    let mut parts = package.parse()?;
    remove_hidden(&mut parts);
    let added = slides::mark_starts(&mut parts);
    let shown = Package::pack(parts, added).map_err(Fault::damaged)?;
    drop(package);
    Ok(anydoc::to_document(&shown, kind)?)
}

/// `anydoc` leaves out the sheets, rows and columns that are marked hidden. Those of no height or
/// width are as invisible.
fn mark_flattened_cells(parts: &mut [(&str, Element)]) {
    for (_, root) in parts.iter_mut().filter(|(_, root)| root.is("worksheet")) {
        root.retain(&mut |element| {
            let size = if element.is("row") { "ht" } else { "width" };
            if element.attribute(size).is_some_and(|size| size.parse() == Ok(0.0)) {
                element.set_attribute("hidden", "1");
            }
            true
        });
    }
}

impl From<ConvertError> for Fault {
    fn from(error: ConvertError) -> Self {
        match error {
            ConvertError::Encrypted => Self::Locked,
            ConvertError::ResourceLimit { detail, .. } => Self::TooComplex(detail),
            other => Self::damaged(other),
        }
    }
}
