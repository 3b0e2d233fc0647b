//! Colours, and the rule that every format shares: text in the colour of what is behind it is hidden.

/// Red, green and blue, each up to 1.
pub type Colour = [f32; 3];

/// How far apart two colours may be, in each component, for an eye to see no edge between them.
const TOLERANCE: f32 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    /// What lies beneath shows through.
    Clear,
    Plain(Colour),
    /// Not certainly one colour: a picture, a gradient, or a colour that a viewer chooses.
    Varied,
}

impl Paint {
    pub const WHITE: Self = Self::Plain([1.0; 3]);
    pub const BLACK: Self = Self::Plain([0.0; 3]);

    /// Hexadecimal digits, with or without `#`, or a name that CSS knows.
    pub fn parse(text: &str) -> Self {
        let named = cssparser::color::parse_named_color(text).map(|(r, g, b)| (r, g, b, 1.0));
        let digits = text.trim_start_matches('#').as_bytes();
        match named.or_else(|()| cssparser::color::parse_hash_color(digits)) {
            Ok((r, g, b, opacity)) => {
                Self::Plain([r, g, b].map(|it| f32::from(it) / 255.0)).with_opacity(opacity)
            }
            Err(()) if text == "transparent" => Self::Clear,
            Err(()) => Self::Varied,
        }
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        match self {
            _ if opacity <= TOLERANCE => Self::Clear,
            Self::Plain(_) if opacity < 1.0 - TOLERANCE => Self::Varied,
            _ => self,
        }
    }

    /// The same hue and saturation, with the lightness multiplied and then raised.
    pub fn relit(self, factor: f32, offset: f32) -> Self {
        let Self::Plain(colour @ [r, g, b]) = self else { return self };
        let old = (r.max(g).max(b) + r.min(g).min(b)) / 2.0;
        let new = (old * factor + offset).clamp(0.0, 1.0);
        let room = |lightness: f32| 1.0 - (2.0 * lightness - 1.0).abs();
        Self::Plain(colour.map(|it| new + (it - old) * room(new) / room(old).max(f32::EPSILON)))
    }

    pub fn over(self, beneath: Self) -> Self {
        if self == Self::Clear { beneath } else { self }
    }

    /// A background that has `other` in some places.
    pub fn partly(self, other: Self) -> Self {
        if other == Self::Clear || self.is_like(other) { self } else { Self::Varied }
    }

    pub fn is_like(self, other: Self) -> bool {
        matches!((self, other), (Self::Plain(one), Self::Plain(other))
            if (0..3).all(|at| (one[at] - other[at]).abs() < TOLERANCE))
    }
}

/// The colours in force at some place in a document.
#[derive(Clone, Copy)]
pub struct Colours {
    pub ink: Paint,
    pub behind: Paint,
}

impl Colours {
    pub fn with(self, look: Look) -> Self {
        let behind = look.fill.map_or(self.behind, |fill| fill.over(self.behind));
        Self { ink: look.ink.unwrap_or(self.ink), behind }
    }

    pub fn hide_text(self) -> bool {
        self.ink == Paint::Clear || self.ink.is_like(self.behind)
    }
}

/// What one style or element sets.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub ink: Option<Paint>,
    pub fill: Option<Paint>,
}

impl Look {
    pub fn or(self, inherited: Self) -> Self {
        Self { ink: self.ink.or(inherited.ink), fill: self.fill.or(inherited.fill) }
    }
}
