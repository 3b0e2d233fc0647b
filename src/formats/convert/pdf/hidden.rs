//! Taking out of a PDF what a viewer does not show, which `pdf-inspector` would read: layers that
//! are switched off, invisible or covered text and hidden form fields.
//! Headers and footers that are tagged as such go too.

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object};

use super::covered;
use super::drawing::{Drawing, has_subtype, is_hidden_annotation};
use super::invisible::{self, SHOWS_TEXT};
use super::layers::Layers;

/// Whether it changed anything.
pub fn remove(pdf: &mut Document) -> lopdf::Result<bool> {
    let layers = Layers::of(pdf);
    let drawings = Drawing::all(pdf);
    let scans = invisible::recognised_scans(&drawings, pdf);
    let (mut changes, unreadable) = (Vec::new(), covered::find(&drawings, &layers, pdf)?);
    for (&id, drawing) in &drawings {
        if drawing.layer.is_some_and(|layer| layers.hides(layer, pdf)) {
            changes.push((id, Vec::new()));
            continue;
        }
        let needs_cleaning = scans.contains(&id)
            || invisible::may_be_in(drawing)
            || drawing.has("/Pagination")
            || !layers.off.is_empty() && drawing.has("/OC");
        if needs_cleaning || unreadable.contains_key(&id) {
            let mut operations = drawing.operations()?;
            if let Some(texts) = unreadable.get(&id) {
                covered::remove(texts, &mut operations);
            }
            remove_marked(&mut operations, drawing, &layers, pdf);
            match scans.contains(&id) {
                true => invisible::reveal(&mut operations, drawing, pdf),
                false => invisible::remove(&mut operations),
            }
            // `lopdf` cannot write an inline picture so that it can be read again.
            operations.retain(|operation| operation.operator != "BI");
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
        if is_hidden_annotation(widget) {
            fields.push(id);
            fields.extend(widget.get(b"Parent").and_then(Object::as_reference));
        }
    }
    let emptied = fields.into_iter().filter_map(|id| pdf.get_dictionary_mut(id).ok()?.remove(b"V"));
    emptied.count() > 0
}
