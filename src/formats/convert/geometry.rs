//! Places on a page or a slide.

pub type Point = [f32; 2];

#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    pub fn apply(self, [x, y]: Point) -> Point {
        let [a, b, c, d, e, f] = self.0;
        [a * x + c * y + e, b * x + d * y + f]
    }

    /// This one first, and then `outer`.
    pub fn then(self, outer: Self) -> Self {
        let ([a, b, c, d, e, f], [g, h, i, j, ..]) = (self.0, outer.0);
        let [x, y] = outer.apply([e, f]);
        Self([a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, x, y])
    }

    pub fn moved(self, [x, y]: Point) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y]).then(self)
    }

    pub fn corners(self, [x, y, width, height]: [f32; 4]) -> [Point; 4] {
        let (right, top) = (x + width, y + height);
        [[x, y], [right, y], [right, top], [x, top]].map(|corner| self.apply(corner))
    }
}

/// An upright rectangle.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    pub const EVERYWHERE: Self = Self { low: [f32::MIN; 2], high: [f32::MAX; 2] };

    pub fn around(points: &[Point], margin: f32) -> Self {
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        Self {
            low: [0, 1].map(|axis| along(axis).fold(f32::MAX, f32::min) - margin),
            high: [0, 1].map(|axis| along(axis).fold(f32::MIN, f32::max) + margin),
        }
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].max(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].min(other.high[axis])),
        }
    }

    pub fn area(self) -> f32 {
        (0..2).map(|axis| (self.high[axis] - self.low[axis]).max(0.0)).product()
    }

    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.low[axis] < other.high[axis] && other.low[axis] < self.high[axis])
    }

    pub fn encloses(self, other: Self) -> bool {
        self.contains(other.low) && self.contains(other.high)
    }

    pub fn contains(self, point: Point) -> bool {
        (0..2).all(|axis| (self.low[axis]..=self.high[axis]).contains(&point[axis]))
    }
}

/// Whether a path is one upright rectangle.
pub fn is_rectangle(path: &[Point]) -> bool {
    let is_level = |from: Point, to: Point, axis: usize| (from[axis] - to[axis]).abs() < 0.5;
    let turns = |first: usize| {
        (0..4).all(|side| is_level(path[side], path[(side + 1) % 4], (side + first) % 2))
    };
    (path.len() == 4 || path.len() == 5 && path[4] == path[0]) && (turns(0) || turns(1))
}
