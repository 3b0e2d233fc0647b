//! Following a drawing's instructions to learn where its glyphs and painted areas lie.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use lopdf::content::Operation;
use lopdf::{Dictionary, Document, Object};

use super::drawing::Drawing;
use super::geometry::{Bounds, Matrix, Point, is_rectangle, numbers};
use super::widths::Widths;

pub const FILLS: [&str; 7] = ["f", "F", "f*", "B", "B*", "b", "b*"];
/// A thinner line is no background for text.
const THICK_LINE: f32 = 4.0;

/// Red, green and blue, each up to 1.
pub type Colour = [f32; 3];

pub struct Area {
    /// The index of the operation that paints it.
    pub order: usize,
    pub bounds: Bounds,
    /// Set only if all within the bounds certainly gets this colour.
    pub colour: Option<Colour>,
}

/// What one operation writes.
pub struct Text {
    pub order: usize,
    pub colour: Option<Colour>,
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

/// Each font is read once, and is known by its dictionary's address.
pub type Fonts = HashMap<*const Dictionary, Rc<Widths>>;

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
    fill: Option<Colour>,
    has_plain_colours: bool,
    /// By its opacity, its blend mode and its mask.
    is_see_through: [bool; 3],
    line_width: f32,
    font: Rc<Widths>,
    size: f32,
    letter_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
    is_outlined: bool,
}

impl Layout {
    pub fn of(
        operations: &[Operation],
        drawing: &Drawing,
        fonts: &mut Fonts,
        pdf: &Document,
    ) -> Self {
        let (mut layout, mut state, mut saved) = (Self::default(), State::new(), Vec::new());
        let (mut line, mut pen) = (Matrix::IDENTITY, Matrix::IDENTITY);
        // For each open piece of marked content, whether it is on a layer, which may be off.
        let (mut path, mut marks) = (Vec::new(), Vec::new());
        for (order, operation @ Operation { operator, operands }) in operations.iter().enumerate() {
            let name = operands.first().and_then(|name| name.as_name().ok()).unwrap_or_default();
            let resource = |kind: &[u8]| pdf.dereference(drawing.resource(kind, name, pdf)?).ok();
            let mut paint = |bounds: Bounds, colour| {
                layout.areas.push(Area { order, bounds: bounds.within(state.clip), colour });
            };
            match operator.as_str() {
                "q" => saved.push(state.clone()),
                "Q" => state = saved.pop().unwrap_or(state),
                "BDC" | "BMC" => marks.push(name == b"OC" || marks.last() == Some(&true)),
                "EMC" => marks.truncate(marks.len().saturating_sub(1)),
                "re" => path
                    .extend(numbers(operands).into_iter().flat_map(|it| state.matrix.corners(it))),
                "m" | "l" | "c" | "v" | "y" => {
                    let points = operands.chunks(2).filter_map(numbers);
                    path.extend(points.map(|point| state.matrix.apply(point)));
                }
                "W" | "W*" => {
                    state.clip = state.clip.within(Bounds::around(&path, 0.0));
                    state.has_shaped_clip |= !is_rectangle(&path);
                }
                "n" => path.clear(),
                "S" | "s" => {
                    let [a, b, ..] = state.matrix.0;
                    let width = state.line_width * a.hypot(b);
                    if width >= THICK_LINE {
                        paint(Bounds::around(&path, width), None);
                    }
                    path.clear();
                }
                fill if FILLS.contains(&fill) => {
                    let is_solid = is_rectangle(&path)
                        && !state.has_shaped_clip
                        && !state.is_see_through.contains(&true)
                        && marks.last() != Some(&true);
                    paint(Bounds::around(&path, 0.0), state.fill.filter(|_| is_solid));
                    path.clear();
                }
                "Do" | "BI" | "sh" => {
                    let is_picture = matches!(drawing.drawn_by(operation, pdf), Some((_, true)));
                    let picture = Bounds::around(&state.matrix.corners([0.0, 0.0, 1.0, 1.0]), 0.0);
                    paint(if is_picture { picture } else { Bounds::EVERYWHERE }, None);
                }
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
                    state.fill = None;
                }
                "Tf" => {
                    let font = resource(b"Font").and_then(|(_, font)| font.as_dict().ok());
                    state.font = font.map_or_else(Rc::default, |font| {
                        let read = || Rc::new(Widths::read(font, pdf).unwrap_or_default());
                        fonts.entry(std::ptr::from_ref(font)).or_insert_with(read).clone()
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
            if super::invisible::SHOWS_TEXT.contains(&operator.as_str()) {
                layout.texts.push(state.write(order, pieces(operation), &mut pen));
            }
        }
        layout
    }
}

/// The strings that an operation writes, and the gaps between them.
pub fn pieces(operation: &Operation) -> &[Object] {
    match operation.operands.last() {
        Some(Object::Array(pieces)) => pieces,
        last => last.map_or(&[], std::slice::from_ref),
    }
}

pub fn colour(components: &[Object]) -> Option<Colour> {
    let printed = |[c, m, y, k]: [f32; 4]| [c, m, y].map(|ink| (1.0 - ink) * (1.0 - k));
    (numbers(components).map(|[grey]| [grey; 3]))
        .or_else(|| numbers(components))
        .or_else(|| numbers(components).map(printed))
}

impl State {
    fn new() -> Self {
        Self {
            matrix: Matrix::IDENTITY,
            clip: Bounds::EVERYWHERE,
            has_shaped_clip: false,
            fill: Some([0.0; 3]),
            has_plain_colours: true,
            is_see_through: [false; 3],
            line_width: 1.0,
            font: Rc::default(),
            size: 0.0,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            is_outlined: false,
        }
    }

    fn set(&mut self, operator: &str, operands: &[Object]) {
        let number = |at: usize| operands.get(at).and_then(|it| it.as_float().ok()).unwrap_or(0.0);
        match operator {
            "cm" => {
                self.matrix =
                    numbers(operands).map_or(self.matrix, |it| Matrix(it).then(self.matrix))
            }
            "g" | "rg" | "k" => (self.fill, self.has_plain_colours) = (colour(operands), true),
            "sc" | "scn" => self.fill = colour(operands).filter(|_| self.has_plain_colours),
            "w" => self.line_width = number(0),
            "Tc" => self.letter_spacing = number(0),
            "Tw" => self.word_spacing = number(0),
            "\"" => (self.word_spacing, self.letter_spacing) = (number(0), number(1)),
            "Tz" => self.stretch = number(0) / 100.0,
            "TL" => self.leading = number(0),
            "TD" => self.leading = -number(1),
            "Tr" => self.is_outlined = number(0) != 0.0,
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

    fn write(&self, order: usize, pieces: &[Object], pen: &mut Matrix) -> Text {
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
        let colour = self.fill.filter(|_| !self.is_outlined && !self.is_see_through[1]);
        Text { order, colour, has_known_widths: self.font.are_known(), glyphs }
    }
}
