//! The colours and fills of DrawingML, which Office's shapes and themes are written in.

use super::xml::Element;
use crate::formats::convert::paint::Paint;

/// Its percentages count in thousandths.
const WHOLE: f32 = 100_000.0;

#[derive(Clone, Copy)]
pub struct Theme<'a> {
    pub root: Option<&'a Element<'a>>,
    /// Says which of the theme's colours stand for text and background.
    pub roles: Option<&'a Element<'a>>,
}

impl<'a> Theme<'a> {
    /// That of a Word or Excel file, which has only one.
    pub fn among<'b: 'a>(mut roots: impl Iterator<Item = &'a Element<'b>>) -> Self {
        Self { root: roots.find(|root| root.is("theme")), roles: None }
    }

    pub fn named(self, name: &str) -> Paint {
        let name = self.roles.and_then(|roles| roles.attribute(name)).unwrap_or(name);
        let name = name.replace("bg", "lt").replace("tx", "dk");
        match self.root.and_then(|root| root.at(&["themeElements", "clrScheme", &name])) {
            Some(colour) => Self { root: None, roles: None }.colour(colour),
            None if name == "lt1" => Paint::WHITE,
            None if name == "dk1" => Paint::BLACK,
            None => Paint::Varied,
        }
    }

    /// The colour that an element holds.
    pub fn colour(self, holder: &Element) -> Paint {
        self.colour_for(holder, Paint::Varied)
    }

    /// The fill among an element's children, if it has one.
    pub fn fill(self, properties: &Element) -> Option<Paint> {
        properties.children().find_map(|child| self.as_fill(child, Paint::Varied))
    }

    /// A shape's own fill, or that of its style.
    pub fn fill_of_shape(self, shape: &Element) -> Option<Paint> {
        let own = shape.at(&["spPr"]).and_then(|properties| self.fill(properties));
        own.or_else(|| Some(self.referred_fill(shape.at(&["style", "fillRef"])?)))
    }

    /// One of the theme's fills, in the colour that the reference holds.
    pub fn referred_fill(self, reference: &Element) -> Paint {
        let (list, index) = match reference.number("idx").unwrap_or(0) {
            0 | 1000 => return Paint::Clear,
            index @ 1..1000 => ("fillStyleLst", index - 1),
            index => ("bgFillStyleLst", index - 1001),
        };
        let list = self.root.and_then(|root| root.at(&["themeElements", "fmtScheme", list]));
        let fill = list.and_then(|list| list.children().nth(index));
        fill.and_then(|fill| self.as_fill(fill, self.colour(reference))).unwrap_or(Paint::Varied)
    }

    fn as_fill(self, element: &Element, placeholder: Paint) -> Option<Paint> {
        match element.name() {
            "noFill" => Some(Paint::Clear),
            "solidFill" => Some(self.colour_for(element, placeholder)),
            "gradFill" | "blipFill" | "pattFill" | "grpFill" => Some(Paint::Varied),
            _ => None,
        }
    }

    fn colour_for(self, holder: &Element, placeholder: Paint) -> Paint {
        let Some(colour) = holder.children().find(|child| child.name().ends_with("Clr")) else {
            return Paint::Varied;
        };
        let base = match (colour.name(), colour.attribute("lastClr").or(colour.attribute("val"))) {
            ("schemeClr", Some("phClr")) => placeholder,
            ("schemeClr", Some(name)) => self.named(name),
            (_, value) => value.map_or(Paint::Varied, Paint::parse),
        };
        colour.children().fold(base, |paint, change| {
            match (change.name(), change.number::<f32>("val").map(|it| it / WHOLE)) {
                ("alpha", Some(share)) => paint.with_opacity(share),
                ("lumMod" | "shade", Some(share)) => paint.relit(share, 0.0),
                ("lumOff", Some(share)) => paint.relit(1.0, share),
                ("tint", Some(share)) => paint.relit(share, 1.0 - share),
                _ => Paint::Varied,
            }
        })
    }
}
