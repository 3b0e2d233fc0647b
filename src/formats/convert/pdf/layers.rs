//! Optional content: the layers that a viewer can switch on and off.

use foldhash::HashSet;
use lopdf::{Dictionary, Document, Object, ObjectId};

pub struct Layers {
    /// Those that are off when the file is opened.
    pub off: HashSet<ObjectId>,
}

impl Layers {
    pub fn of(pdf: &Document) -> Self {
        let find = || {
            let properties = pdf.get_dict_in_dict(pdf.catalog().ok()?, b"OCProperties").ok()?;
            let opening = pdf.get_dict_in_dict(properties, b"D").ok()?;
            let mut off = references(opening, b"OFF", pdf);
            if opening
                .get(b"BaseState")
                .and_then(Object::as_name)
                .is_ok_and(|state| state == b"OFF")
            {
                off.extend(
                    references(properties, b"OCGs", pdf)
                        .difference(&references(opening, b"ON", pdf)),
                );
            }
            Some(off)
        };
        Self { off: find().unwrap_or_default() }
    }

    /// Whether it is on, and is not meant for print alone.
    pub fn surely_shows(&self, layer: &Object, pdf: &Document) -> bool {
        let Ok((_, Object::Dictionary(settings))) = pdf.dereference(layer) else { return false };
        let has_usage =
            |kind: &[u8]| pdf.get_dict_in_dict(settings, b"Usage").is_ok_and(|it| it.has(kind));
        settings.has_type(b"OCG")
            && !has_usage(b"View")
            && !has_usage(b"Print")
            && !self.hides(layer, pdf)
    }

    /// Content that depends on several layers counts as hidden if any is off.
    pub fn hides(&self, layer: &Object, pdf: &Document) -> bool {
        let Ok((id, Object::Dictionary(layer))) = pdf.dereference(layer) else { return false };
        id.into_iter().chain(references(layer, b"OCGs", pdf)).any(|id| self.off.contains(&id))
    }
}

/// The one object or the array of objects that a key refers to.
fn references(dictionary: &Dictionary, key: &[u8], pdf: &Document) -> HashSet<ObjectId> {
    let listed = dictionary.get_deref(key, pdf).and_then(Object::as_array).into_iter().flatten();
    listed.chain(dictionary.get(key)).filter_map(|object| object.as_reference().ok()).collect()
}
