//! Rounding rows of numbers to bytes, which take a quarter of the room and multiply faster.

use rten_simd::{Isa, SimdOp};
use rten_vecmath::MinMax;

const MIDDLE: u8 = 128;
/// For a row of zeros.
const LEAST_STEP: f32 = 1e-9;

/// A number is its level times its row's step.
pub struct Quantized {
    pub levels: Vec<i8>,
    pub steps: Vec<f32>,
}

impl Quantized {
    /// Each row's largest number gets the level `top`, or its negative.
    pub fn new(rows: &[f32], width: usize, top: i8) -> Self {
        Self::with_steps(rows, width, |row| {
            let (least, most) = MinMax::new(row).dispatch();
            most.max(-least) / f32::from(top)
        })
    }

    pub fn with_steps(rows: &[f32], width: usize, step_of: impl Fn(&[f32]) -> f32) -> Self {
        let mut levels = Vec::with_capacity(rows.len());
        let round = |row| {
            let step = step_of(row).max(LEAST_STEP);
            append(row, step, MIDDLE, &mut levels);
            step
        };
        let steps = rows.chunks_exact(width).map(round).collect();
        let levels = levels.into_iter().map(|level| (level ^ MIDDLE).cast_signed()).collect();
        Self { levels, steps }
    }

    pub fn row(&self, number: usize) -> Option<impl Iterator<Item = f32>> {
        let step = *self.steps.get(number)?;
        let levels = self.levels.chunks_exact(self.levels.len() / self.steps.len()).nth(number)?;
        Some(levels.iter().map(move |&level| f32::from(level) * step))
    }
}

/// Spreads a row over all the levels. Returns the step, and the level of zero.
pub fn append_unsigned(row: &[f32], levels: &mut Vec<u8>) -> (f32, u8) {
    let (least, most) = MinMax::new(row).dispatch();
    let step = (most.max(0.0) - least.min(0.0)).max(f32::EPSILON) / f32::from(u8::MAX);
    let zero = (0.5 - least.min(0.0) / step) as u8;
    append(row, step, zero, levels);
    (step, zero)
}

fn append(row: &[f32], step: f32, zero: u8, levels: &mut Vec<u8>) {
    let start = levels.len();
    levels.resize(start + row.len(), 0);
    Round { row, scale: step.recip(), zero: zero.into(), levels: &mut levels[start..] }.dispatch();
}

/// A plain loop, which `dispatch` has compiled for each kind of processor. RTen's own `Quantize`
/// is several times slower whenever the compiler does not inline its parts.
struct Round<'a> {
    row: &'a [f32],
    scale: f32,
    zero: f32,
    levels: &'a mut [u8],
}

impl SimdOp for Round<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        // Floats this large have no fraction, so adding it leaves the rounded level in the low bits.
        const WHOLE: f32 = (1 << 23) as f32;
        for (level, value) in self.levels.iter_mut().zip(self.row) {
            *level = ((value * self.scale + self.zero).clamp(0.0, 255.0) + WHOLE).to_bits() as u8;
        }
    }
}
