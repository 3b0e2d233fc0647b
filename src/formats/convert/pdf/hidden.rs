//! Taking out of a PDF what a viewer does not show, which `pdf-inspector` would read: layers that
//! are switched off, invisible or covered text and hidden form fields.
//! Headers and footers that are tagged as such go too.

use foldhash::HashSet;
use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId};
use memchr::memmem;

use super::covered;
use super::drawing::{Drawing, has_subtype};
use super::invisible::{self, SHOWS_TEXT};
use super::layout::Fonts;

/// The flags Hidden and NoView of an annotation.
const HIDDEN_FLAGS: i64 = 0b10_0010;

/// Whether it changed anything.
pub fn remove(pdf: &mut Document) -> lopdf::Result<bool> {
    let layers = Layers::of(pdf);
    let drawings = Drawing::all(pdf);
    let scans = invisible::recognised_scans(&drawings, pdf);
    let (mut changes, mut fonts) = (Vec::new(), Fonts::default());
    for (&id, drawing) in &drawings {
        let has = |sign: &str| memmem::find(&drawing.content, sign.as_bytes()).is_some();
        if drawing.layer.is_some_and(|layer| layers.hides(layer, pdf)) {
            changes.push((id, Vec::new()));
            continue;
        }
        let needs_cleaning = scans.contains(&id)
            || invisible::may_be_in(drawing)
            || has("/Pagination")
            || !layers.off.is_empty() && has("/OC");
        let may_be_covered = has("BT") && covered::may_be_in(id, drawing, pdf);
        if !needs_cleaning && !may_be_covered {
            continue;
        }
        let mut operations = drawing.operations()?;
        let was_covered =
            may_be_covered && covered::remove(&mut operations, id, drawing, &mut fonts, pdf);
        if needs_cleaning || was_covered {
            remove_marked(&mut operations, drawing, &layers, pdf);
            match scans.contains(&id) {
                true => invisible::reveal(&mut operations, drawing, pdf),
                false => invisible::remove(&mut operations),
            }
            changes.push((id, Content { operations }.encode()?));
        }
    }
    let has_changed = !changes.is_empty();
    for (id, content) in changes {
        if let Ok(form) = pdf.get_object_mut(id)?.as_stream_mut() {
            form.set_plain_content(content);
        } else {
            // Another page may share the old stream.
            let stream = pdf.add_object(lopdf::Stream::new(Dictionary::new(), content));
            pdf.get_dictionary_mut(id)?.set("Contents", stream);
        }
    }
    Ok(empty_hidden_fields(pdf) | has_changed)
}

fn remove_marked(
    operations: &mut Vec<Operation>,
    drawing: &Drawing,
    layers: &Layers,
    pdf: &Document,
) {
    let opens_hidden = |operands: &[Object]| match operands {
        [Object::Name(tag), Object::Name(name)] if tag == b"OC" => {
            let layer = drawing.resource(b"Properties", name, pdf);
            layer.map_or(!layers.off.is_empty(), |layer| layers.hides(layer, pdf))
        }
        [Object::Name(tag), Object::Dictionary(properties)] if tag == b"Artifact" => {
            properties.has_type(b"Pagination")
        }
        _ => false,
    };
    // The depth of marked content, and that at which the hidden part began.
    let (mut depth, mut hidden_from) = (0, None);
    operations.retain(|Operation { operator, operands }| {
        match operator.as_str() {
            "BDC" | "BMC" => {
                depth += 1;
                hidden_from = hidden_from.or(opens_hidden(operands).then_some(depth));
                // Its properties may hold a copy of the text.
                return hidden_from.is_none();
            }
            "EMC" => {
                let was_shown = hidden_from.is_none();
                hidden_from = hidden_from.filter(|from| *from < depth);
                depth -= 1;
                return was_shown;
            }
            _ => {}
        }
        hidden_from.is_none() || !(operator == "Do" || SHOWS_TEXT.contains(&operator.as_str()))
    });
}

fn empty_hidden_fields(pdf: &mut Document) -> bool {
    let mut fields = Vec::new();
    for (&id, object) in &pdf.objects {
        let Some(widget) = object.as_dict().ok().filter(|it| has_subtype(it, b"Widget")) else {
            continue;
        };
        if widget.get(b"F").and_then(Object::as_i64).is_ok_and(|flags| flags & HIDDEN_FLAGS != 0) {
            fields.push(id);
            fields.extend(widget.get(b"Parent").and_then(Object::as_reference));
        }
    }
    let emptied = fields.into_iter().filter_map(|id| pdf.get_dictionary_mut(id).ok()?.remove(b"V"));
    emptied.count() > 0
}

struct Layers {
    /// Those that are off when the file is opened.
    off: HashSet<ObjectId>,
}

impl Layers {
    fn of(pdf: &Document) -> Self {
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

    /// Content that depends on several layers counts as hidden if any is off.
    fn hides(&self, layer: &Object, pdf: &Document) -> bool {
        let Ok((id, Object::Dictionary(layer))) = pdf.dereference(layer) else { return false };
        id.into_iter().chain(references(layer, b"OCGs", pdf)).any(|id| self.off.contains(&id))
    }
}

/// The one object or the array of objects that a key refers to.
fn references(dictionary: &Dictionary, key: &[u8], pdf: &Document) -> HashSet<ObjectId> {
    let listed = dictionary.get_deref(key, pdf).and_then(Object::as_array).into_iter().flatten();
    listed.chain(dictionary.get(key)).filter_map(|object| object.as_reference().ok()).collect()
}
