//! Following a page's instructions, into its forms and annotations, to learn where its glyphs and
//! painted areas lie.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use lopdf::content::Operation;
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};

use super::drawing::{Drawing, has_subtype, is_hidden_annotation, matrix_of, numbers, rectangle};
use super::invisible::{INKLESS_MODES, SHOWS_TEXT};
use super::layers::Layers;
use super::widths::Widths;
use crate::formats::convert::geometry::{Bounds, Matrix, Point, is_rectangle};
use crate::formats::convert::paint::Paint;

pub const FILLS: [&str; 7] = ["f", "F", "f*", "B", "B*", "b", "b*"];
/// A thinner line is no background for text.
const THICK_LINE: f32 = 4.0;

pub struct Area {
    /// Counts the operations of a page and of its forms, as they are carried out.
    pub order: usize,
    pub bounds: Bounds,
    /// Plain only if all within the bounds certainly gets this colour.
    pub paint: Paint,
    pub is_opaque_picture: bool,
}

/// What one operation writes.
pub struct Text {
    /// The page or form, and the index of the operation in it.
    pub source: (ObjectId, usize),
    pub order: usize,
    pub ink: Paint,
    pub is_inkless: bool,
    /// If not, only the first glyph's place is exact.
    pub has_known_widths: bool,
    pub glyphs: Vec<Glyph>,
}

pub struct Glyph {
    /// Which of the operation's pieces has it, and where.
    pub piece: usize,
    pub bytes: Range<usize>,
    pub centre: Point,
    /// In thousandths of the font's size.
    pub advance: f32,
}

pub struct Surveyor<'a> {
    drawings: &'a BTreeMap<ObjectId, Drawing<'a>>,
    layers: &'a Layers,
    pdf: &'a Document,
    /// Each font is read once, and is known by its dictionary's address.
    fonts: HashMap<*const Dictionary, Rc<Widths>>,
    /// The drawings under way, outermost first.
    open: Vec<ObjectId>,
    order: usize,
    layout: Layout,
}

#[derive(Default)]
pub struct Layout {
    pub areas: Vec<Area>,
    pub texts: Vec<Text>,
}

#[derive(Clone)]
struct State {
    matrix: Matrix,
    clip: Bounds,
    has_shaped_clip: bool,
    fill: Paint,
    has_plain_colours: bool,
    /// By its opacity, its blend mode and its mask.
    is_see_through: [bool; 3],
    /// A form around it is see-through, or on a layer that may be off.
    is_veiled: bool,
    line_width: f32,
    font: Rc<Widths>,
    size: f32,
    letter_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
    /// Other than 0, it outlines the glyphs or does not draw them.
    text_mode: f32,
}

impl<'a> Surveyor<'a> {
    pub fn new(
        drawings: &'a BTreeMap<ObjectId, Drawing<'a>>,
        layers: &'a Layers,
        pdf: &'a Document,
    ) -> Self {
        let (fonts, open, layout) = Default::default();
        Self { drawings, layers, pdf, fonts, open, order: 0, layout }
    }

    pub fn page(&mut self, page: ObjectId) -> lopdf::Result<Layout> {
        let drawing = &self.drawings[&page];
        self.follow(page, drawing, State::new())?;
        for annotation in covering_annotations(page, self.pdf) {
            self.annotate(annotation, drawing)?;
        }
        Ok(std::mem::take(&mut self.layout))
    }

    fn annotate(&mut self, annotation: &Dictionary, page: &'a Drawing<'a>) -> lopdf::Result<()> {
        let pdf = self.pdf;
        let Some(bounds) = rectangle(annotation, b"Rect", pdf) else { return Ok(()) };
        let interior = annotation.get_deref(b"IC", pdf).and_then(Object::as_array).ok();
        let appearance = || {
            let id = pdf
                .get_dict_in_dict(annotation, b"AP")
                .ok()?
                .get(b"N")
                .ok()?
                .as_reference()
                .ok()?;
            let form = &pdf.get_object(id).ok()?.as_stream().ok()?.dict;
            let Bounds { low, high } = rectangle(form, b"BBox", pdf)?;
            let own = Bounds::around(&[low, high].map(|it| matrix_of(form, pdf).apply(it)), 0.0);
            let [x, y] =
                [0, 1].map(|at| (bounds.high[at] - bounds.low[at]) / (own.high[at] - own.low[at]));
            let fitted = Matrix([x, 0.0, 0.0, y, bounds.low[0], bounds.low[1]]);
            Some((id, fitted.moved(own.low.map(|it| -it))))
        };
        self.order += 1;
        if has_subtype(annotation, b"Redact") {
            self.paint(bounds, Paint::BLACK, false);
        } else if has_subtype(annotation, b"Square") {
            self.paint(bounds, interior.map_or(Paint::Varied, |it| colour(it)), false);
        } else if let Some((form, matrix)) = appearance() {
            self.enter(form, page, State { matrix, ..State::new() })?;
        }
        Ok(())
    }

    fn paint(&mut self, bounds: Bounds, paint: Paint, is_opaque_picture: bool) {
        self.layout.areas.push(Area { order: self.order, bounds, paint, is_opaque_picture });
    }

    /// A form that has no resources uses those of `outer`.
    fn enter(
        &mut self,
        id: ObjectId,
        outer: &'a Drawing<'a>,
        mut state: State,
    ) -> lopdf::Result<()> {
        let (pdf, drawings) = (self.pdf, self.drawings);
        let Some(drawing) = drawings.get(&id).filter(|_| !self.open.contains(&id)) else {
            return Ok(());
        };
        let Ok(Stream { dict: form, .. }) = pdf.get_object(id)?.as_stream() else { return Ok(()) };
        state.matrix = matrix_of(form, pdf).then(state.matrix);
        if let Some(Bounds { low: [x, y], high }) = rectangle(form, b"BBox", pdf) {
            state.clip_to(&state.matrix.corners([x, y, high[0] - x, high[1] - y]));
        }
        // A group is blended as a whole, whatever is set inside it.
        state.is_veiled |= form.has(b"Group") && state.is_see_through.contains(&true)
            || drawing.layer.is_some_and(|layer| !self.layers.surely_shows(layer, pdf));
        self.follow(id, if drawing.resources.is_empty() { outer } else { drawing }, state)
    }

    /// Whether a picture lets nothing through. Its mask is unpacked only if text lies beneath.
    fn is_opaque(&self, picture: &Dictionary, bounds: Bounds) -> bool {
        let is_set = |key: &[u8]| {
            picture
                .get(key)
                .is_ok_and(|it| !matches!(it, Object::Boolean(false) | Object::Integer(0)))
        };
        let is_full = |mask: &Stream| {
            let mut glyphs = self.layout.texts.iter().flat_map(|text| &text.glyphs);
            glyphs.any(|glyph| bounds.contains(glyph.centre))
                && mask.get_plain_content().is_ok_and(|it| it.iter().all(|byte| *byte == u8::MAX))
        };
        let mask = picture.get_deref(b"SMask", self.pdf).and_then(Object::as_stream);
        ![&b"Mask"[..], b"ImageMask", b"IM", b"SMaskInData", b"OC"].into_iter().any(is_set)
            && mask.ok().is_none_or(is_full)
    }

    /// `drawing` has the resources.
    fn follow(
        &mut self,
        id: ObjectId,
        drawing: &'a Drawing<'a>,
        mut state: State,
    ) -> lopdf::Result<()> {
        let (pdf, own) = (self.pdf, &self.drawings[&id]);
        let operations = match own.operations() {
            Err(_) if !own.has("BT") => {
                self.paint(state.clip, Paint::Varied, false);
                return Ok(());
            }
            operations => operations?,
        };
        self.open.push(id);
        let (mut line, mut pen, mut saved) = (Matrix::IDENTITY, Matrix::IDENTITY, Vec::new());
        // For each open piece of marked content, whether it is on a layer that may be off.
        let (mut path, mut marks) = (Vec::new(), Vec::new());
        for (index, operation @ Operation { operator, operands }) in operations.iter().enumerate() {
            self.order += 1;
            let name = operands.first().and_then(|name| name.as_name().ok()).unwrap_or_default();
            let resource = |kind: &[u8]| pdf.dereference(drawing.resource(kind, name, pdf)?).ok();
            let may_be_off = marks.last() == Some(&true);
            let is_solid = !state.has_shaped_clip
                && !state.is_see_through.contains(&true)
                && !state.is_veiled
                && !may_be_off;
            match operator.as_str() {
                "q" => saved.push(state.clone()),
                "Q" => state = saved.pop().unwrap_or(state),
                "BDC" | "BMC" => {
                    let layer = operands
                        .get(1)
                        .and_then(|it| drawing.resource(b"Properties", it.as_name().ok()?, pdf));
                    let shows =
                        name != b"OC" || layer.is_some_and(|it| self.layers.surely_shows(it, pdf));
                    marks.push(may_be_off || !shows);
                }
                "EMC" => marks.truncate(marks.len().saturating_sub(1)),
                "re" => path
                    .extend(numbers(operands).into_iter().flat_map(|it| state.matrix.corners(it))),
                "m" | "l" | "c" | "v" | "y" => {
                    let points = operands.chunks(2).filter_map(numbers);
                    path.extend(points.map(|point| state.matrix.apply(point)));
                }
                "W" | "W*" => state.clip_to(&path),
                "n" => path.clear(),
                "S" | "s" => {
                    let [a, b, ..] = state.matrix.0;
                    let width = state.line_width * a.hypot(b);
                    if width >= THICK_LINE {
                        self.paint(
                            Bounds::around(&path, width).within(state.clip),
                            Paint::Varied,
                            false,
                        );
                    }
                    path.clear();
                }
                fill if FILLS.contains(&fill) => {
                    let paint =
                        if is_solid && is_rectangle(&path) { state.fill } else { Paint::Varied };
                    self.paint(Bounds::around(&path, 0.0).within(state.clip), paint, false);
                    path.clear();
                }
                "sh" => self.paint(state.clip, Paint::Varied, false),
                "Do" | "BI" => match drawing.drawn_by(operation, pdf) {
                    Some((form, false)) => {
                        let is_veiled = state.is_veiled || may_be_off;
                        self.enter(form, drawing, State { is_veiled, ..state.clone() })?;
                    }
                    _ => {
                        let corners = state.matrix.corners([0.0, 0.0, 1.0, 1.0]);
                        let bounds = Bounds::around(&corners, 0.0).within(state.clip);
                        let picture = resource(b"XObject").map(|it| it.1).or(operands.first());
                        let picture = picture.and_then(|it| it.as_stream().ok());
                        let is_opaque = is_solid
                            && is_rectangle(&corners)
                            && picture.is_some_and(|it| self.is_opaque(&it.dict, bounds));
                        self.paint(bounds, Paint::Varied, is_opaque);
                    }
                },
                "gs" => {
                    state.set_blending(resource(b"ExtGState").and_then(|it| it.1.as_dict().ok()))
                }
                "cs" => {
                    let space = resource(b"ColorSpace").map_or(Some(name), |(_, space)| {
                        space.as_array().map_or(Some(space), |it| it.first())?.as_name().ok()
                    });
                    let plain: [&[u8]; 4] =
                        [b"DeviceGray", b"DeviceRGB", b"DeviceCMYK", b"ICCBased"];
                    state.has_plain_colours = space.is_some_and(|space| plain.contains(&space));
                    state.fill = Paint::Varied;
                }
                "Tf" => {
                    let font = resource(b"Font").and_then(|(_, font)| font.as_dict().ok());
                    state.font = font.map_or_else(Rc::default, |font| {
                        let read = || Rc::new(Widths::read(font, pdf).unwrap_or_default());
                        self.fonts.entry(std::ptr::from_ref(font)).or_insert_with(read).clone()
                    });
                    [state.size] = numbers(operands).unwrap_or_default();
                }
                _ => state.set(operator, operands),
            }
            let next_line = match operator.as_str() {
                "BT" => Some(Matrix::IDENTITY),
                "Tm" => numbers(operands).map(Matrix),
                "Td" | "TD" => numbers(operands).map(|step| line.moved(step)),
                "T*" | "'" | "\"" => Some(line.moved([0.0, -state.leading])),
                _ => None,
            };
            (line, pen) = next_line.map_or((line, pen), |next| (next, next));
            if SHOWS_TEXT.contains(&operator.as_str()) {
                self.layout.texts.push(state.write(
                    (id, index),
                    self.order,
                    pieces(operation),
                    &mut pen,
                ));
            }
        }
        self.open.pop();
        Ok(())
    }
}

/// The strings that an operation writes, and the gaps between them.
pub fn pieces(operation: &Operation) -> &[Object] {
    match operation.operands.last() {
        Some(Object::Array(pieces)) => pieces,
        last => last.map_or(&[], std::slice::from_ref),
    }
}

/// Boxes, stamps and notes that a viewer's tools have laid over a page, and marks for redaction.
pub fn covering_annotations(page: ObjectId, pdf: &Document) -> impl Iterator<Item = &Dictionary> {
    pdf.get_page_annotations(page).unwrap_or_default().into_iter().filter(|annotation| {
        let is_opaque = !annotation.get(b"CA").and_then(Object::as_float).is_ok_and(|it| it < 1.0);
        let paints =
            [&b"Square"[..], b"Stamp", b"FreeText"].iter().any(|it| has_subtype(annotation, it));
        has_subtype(annotation, b"Redact")
            || paints && is_opaque && !is_hidden_annotation(annotation)
    })
}

fn colour(components: &[Object]) -> Paint {
    let printed = |[c, m, y, k]: [f32; 4]| [c, m, y].map(|ink| (1.0 - ink) * (1.0 - k));
    (numbers(components).map(|[grey]| [grey; 3]))
        .or_else(|| numbers(components))
        .or_else(|| numbers(components).map(printed))
        .map_or(Paint::Varied, Paint::Plain)
}

impl State {
    fn new() -> Self {
        Self {
            matrix: Matrix::IDENTITY,
            clip: Bounds::EVERYWHERE,
            has_shaped_clip: false,
            fill: Paint::BLACK,
            has_plain_colours: true,
            is_see_through: [false; 3],
            is_veiled: false,
            line_width: 1.0,
            font: Rc::default(),
            size: 0.0,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            text_mode: 0.0,
        }
    }

    fn clip_to(&mut self, path: &[Point]) {
        self.clip = self.clip.within(Bounds::around(path, 0.0));
        self.has_shaped_clip |= !is_rectangle(path);
    }

    fn set(&mut self, operator: &str, operands: &[Object]) {
        let number = |at: usize| operands.get(at).and_then(|it| it.as_float().ok()).unwrap_or(0.0);
        match operator {
            "cm" => {
                self.matrix =
                    numbers(operands).map_or(self.matrix, |it| Matrix(it).then(self.matrix))
            }
            "g" | "rg" | "k" => (self.fill, self.has_plain_colours) = (colour(operands), true),
            "sc" | "scn" if self.has_plain_colours => self.fill = colour(operands),
            "w" => self.line_width = number(0),
            "Tc" => self.letter_spacing = number(0),
            "Tw" => self.word_spacing = number(0),
            "\"" => (self.word_spacing, self.letter_spacing) = (number(0), number(1)),
            "Tz" => self.stretch = number(0) / 100.0,
            "TL" => self.leading = number(0),
            "TD" => self.leading = -number(1),
            "Tr" => self.text_mode = number(0),
            _ => {}
        }
    }

    fn set_blending(&mut self, settings: Option<&Dictionary>) {
        let get = |key: &[u8]| settings?.get(key).ok();
        let is_not = |usual: &[u8], value: &Object| value.as_name().ok() != Some(usual);
        let changes = [
            get(b"ca").map(|opacity| !opacity.as_float().is_ok_and(|opacity| opacity >= 1.0)),
            get(b"BM").map(|mode| is_not(b"Normal", mode)),
            get(b"SMask").map(|mask| is_not(b"None", mask)),
        ];
        for (setting, change) in self.is_see_through.iter_mut().zip(changes) {
            *setting = change.unwrap_or(*setting);
        }
    }

    fn write(
        &self,
        source: (ObjectId, usize),
        order: usize,
        pieces: &[Object],
        pen: &mut Matrix,
    ) -> Text {
        let (mut glyphs, mut x) = (Vec::new(), 0.0);
        let (to_page, unit) = (pen.then(self.matrix), self.size * self.stretch / 1000.0);
        let length = 1 + usize::from(self.font.has_two_byte_codes);
        for (piece, content) in pieces.iter().enumerate() {
            x -= content.as_float().unwrap_or(0.0);
            for (index, code) in content.as_str().unwrap_or_default().chunks(length).enumerate() {
                let width = self.font.of(code);
                let spacing =
                    self.letter_spacing + if code == b" " { self.word_spacing } else { 0.0 };
                let advance =
                    width + if self.size == 0.0 { 0.0 } else { spacing * 1000.0 / self.size };
                let centre = to_page.apply([(x + width / 2.0) * unit, self.size / 3.0]);
                let bytes = index * length..index * length + code.len();
                glyphs.push(Glyph { piece, bytes, centre, advance });
                x += advance;
            }
        }
        *pen = pen.moved([x * unit, 0.0]);
        let ink = if self.text_mode == 0.0 && !self.is_see_through[1] {
            self.fill
        } else {
            Paint::Varied
        };
        let is_inkless = INKLESS_MODES.contains(&self.text_mode);
        Text { source, order, ink, is_inkless, has_known_widths: self.font.are_known(), glyphs }
    }
}
