//! A text's meaning as a direction, and how near two of them are.

use rten_simd::{Isa, SimdOp};

use super::quantize::Quantized;

/// Of length 1, and stored as it is kept: a little-endian `f32` step, then a signed byte for each
/// dimension.
#[derive(Clone)]
pub struct Vector(pub Vec<u8>);

impl Vector {
    pub(super) fn along(direction: &[f32]) -> Self {
        let Quantized { levels, .. } = Quantized::new(direction, direction.len(), i8::MAX);
        let length = levels.iter().map(|&level| f32::from(level).powi(2)).sum::<f32>().sqrt();
        let step = length.max(1.0).recip().to_le_bytes();
        Self(step.into_iter().chain(levels.into_iter().map(i8::cast_unsigned)).collect())
    }

    /// Those of a vector as it is kept.
    pub(super) fn components(kept: &[u8]) -> Vec<f32> {
        let Some((step, levels)) = kept.split_first_chunk() else { return Vec::new() };
        let step = f32::from_le_bytes(*step);
        levels.iter().map(|level| f32::from(level.cast_signed()) * step).collect()
    }

    /// Gives the cosine with each of some vectors that lie end to end.
    pub(super) fn cosines(&self, others: &[u8], hear: impl FnMut(f32)) {
        Cosines { own: &self.0, others, hear }.dispatch();
    }
}

/// Plain loops, which `dispatch` has compiled for each kind of processor.
struct Cosines<'a, Hear> {
    own: &'a [u8],
    others: &'a [u8],
    hear: Hear,
}

impl<Hear: FnMut(f32)> SimdOp for Cosines<'_, Hear> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, _: I) {
        let Some((own_step, own)) = self.own.split_first_chunk() else { return };
        for other in self.others.chunks_exact(self.own.len()) {
            let Some((step, levels)) = other.split_first_chunk() else { return };
            let mut sum = 0;
            for (a, b) in own.iter().zip(levels) {
                sum += i32::from(a.cast_signed()) * i32::from(b.cast_signed());
            }
            (self.hear)(sum as f32 * f32::from_le_bytes(*own_step) * f32::from_le_bytes(*step));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn rounding_keeps_the_cosine(pairs in prop::collection::vec((-9f32..9.0, -9f32..9.0), 8..400)) {
            let (a, b): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            let (a, b) = (Vector::along(&a), Vector::along(&b));
            let mut cosines = Vec::new();
            a.cosines(&[&a.0[..], &b.0].concat(), |cosine| cosines.push(cosine));
            prop_assert!((cosines[0] - 1.0).abs() < 1e-4 && (cosines[1] - exact).abs() < 0.01);
        }
    }
}
