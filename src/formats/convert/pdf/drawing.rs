//! The instructions that draw a page, or a form: a reusable part of pages.

use std::collections::BTreeMap;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId};

use crate::formats::convert::geometry::{Bounds, Matrix};

pub struct Drawing<'a> {
    pub content: Vec<u8>,
    /// The layer that a whole form belongs to.
    pub layer: Option<&'a Object>,
    pub resources: Vec<&'a Dictionary>,
}

impl<'a> Drawing<'a> {
    pub fn all(pdf: &'a Document) -> BTreeMap<ObjectId, Self> {
        let pages = pdf.page_iter().map(|id| {
            let (own, inherited) = pdf.get_page_resources(id).unwrap_or_default();
            let inherited = inherited.into_iter().filter_map(|id| pdf.get_dictionary(id).ok());
            let resources = own.into_iter().chain(inherited).collect();
            (id, Self { content: pdf.get_page_content(id), layer: None, resources })
        });
        let forms = pdf.objects.iter().filter_map(|(&id, object)| {
            let form =
                object.as_stream().ok().filter(|stream| has_subtype(&stream.dict, b"Form"))?;
            let resources = Vec::from_iter(pdf.get_dict_in_dict(&form.dict, b"Resources").ok());
            let content = form.get_plain_content().unwrap_or_default();
            Some((id, Self { content, layer: form.dict.get(b"OC").ok(), resources }))
        });
        pages.chain(forms).collect()
    }

    pub fn has(&self, sign: &str) -> bool {
        memchr::memmem::find(&self.content, sign.as_bytes()).is_some()
    }

    pub fn operations(&self) -> lopdf::Result<Vec<Operation>> {
        Ok(Content::decode(&self.content)?.operations)
    }

    pub fn resource(&self, kind: &[u8], name: &[u8], pdf: &'a Document) -> Option<&'a Object> {
        self.resources.iter().find_map(|all| pdf.get_dict_in_dict(all, kind).ok()?.get(name).ok())
    }

    /// The form or picture that an operation draws, and whether it is a picture.
    pub fn drawn_by(&self, operation: &Operation, pdf: &'a Document) -> Option<(ObjectId, bool)> {
        let name =
            operation.operands.first().filter(|_| operation.operator == "Do")?.as_name().ok()?;
        let id = self.resource(b"XObject", name, pdf)?.as_reference().ok()?;
        Some((id, has_subtype(&pdf.get_object(id).ok()?.as_stream().ok()?.dict, b"Image")))
    }
}

pub fn has_subtype(dictionary: &Dictionary, subtype: &[u8]) -> bool {
    dictionary.get(b"Subtype").and_then(Object::as_name).is_ok_and(|own| own == subtype)
}

/// The numbers among some operands, if there are exactly `N`.
pub fn numbers<const N: usize>(operands: &[Object]) -> Option<[f32; N]> {
    let all: Vec<_> = operands.iter().filter_map(|operand| operand.as_float().ok()).collect();
    all.try_into().ok()
}

/// The four numbers under a key, as a rectangle.
pub fn rectangle(dictionary: &Dictionary, key: &[u8], pdf: &Document) -> Option<Bounds> {
    let [left, bottom, right, top] =
        numbers(dictionary.get_deref(key, pdf).ok()?.as_array().ok()?)?;
    Some(Bounds::around(&[[left, bottom], [right, top]], 0.0))
}

pub fn matrix_of(form: &Dictionary, pdf: &Document) -> Matrix {
    let listed = form.get_deref(b"Matrix", pdf).and_then(Object::as_array).ok();
    listed.and_then(|it| numbers(it)).map_or(Matrix::IDENTITY, Matrix)
}

/// By the flags Hidden and NoView.
pub fn is_hidden_annotation(annotation: &Dictionary) -> bool {
    annotation.get(b"F").and_then(Object::as_i64).is_ok_and(|flags| flags & 0b10_0010 != 0)
}
