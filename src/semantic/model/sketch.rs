//! A vector in one bit a dimension, from which its cosine with a query can be estimated.
//!
//! The bits are the signs of its difference from a centre, which is the model's own and owes nothing
//! to any document. So an estimate depends on the query and that one passage alone.

use fearless_simd::{Level, dispatch};

const WORDS: usize = 6;
/// A longer vector has a sketch for each so many dimensions. A fixed number is compared fastest.
pub const DIMENSIONS: usize = WORDS * u64::BITS as usize;
/// A query's components are rounded to 1 or, if they are above their root mean square, to this.
const LARGE: u32 = 3;

type Bits = [u64; WORDS];

#[derive(Clone, Copy, Default)]
pub struct Sketch {
    signs: Bits,
    /// What a bit stands for.
    step: f32,
    /// The product of the difference with the centre.
    offset: f32,
}

/// A query's vector, in two bits a dimension.
pub struct Probe {
    parts: Vec<Part>,
    /// Its product with the centre.
    offset: f32,
}

struct Part {
    signs: Bits,
    large: Bits,
    /// The product with a sketch that has the same signs.
    full: f32,
    step: f32,
}

impl Sketch {
    pub(super) fn all(vector: &[f32], centre: &[f32]) -> impl Iterator<Item = Self> {
        differences(vector, centre).map(|(difference, centre)| Self {
            signs: bits(&difference, |value| value < 0.0),
            step: step(&difference, f32::abs),
            offset: sum(&difference, centre, |a, b| a * b),
        })
    }
}

impl Probe {
    pub(super) fn new(vector: &[f32], centre: &[f32]) -> Self {
        let part = |(difference, _): (Vec<f32>, _)| {
            let mean_square = sum(&difference, &difference, |a, b| a * b) / difference.len() as f32;
            let is_large = |value: f32| value * value > mean_square;
            let level = |value| if is_large(value) { LARGE as f32 } else { 1.0 };
            Part {
                signs: bits(&difference, |value| value < 0.0),
                large: bits(&difference, is_large),
                full: difference.iter().copied().map(level).sum(),
                step: step(&difference, |value| value.abs() * level(value)),
            }
        };
        let parts = differences(vector, centre).map(part).collect();
        Self { parts, offset: sum(vector, centre, |a, b| a * b) }
    }

    /// Gives the cosine with each of some vectors whose sketches lie end to end. With 384
    /// dimensions it is off by about 0.05.
    pub(super) fn cosines(&self, sketches: &[Sketch], hear: impl FnMut(f32)) {
        // For the instruction that counts bits.
        dispatch!(Level::new(), _ => self.each_cosine(sketches, hear));
    }

    #[inline(always)]
    fn each_cosine(&self, mut sketches: &[Sketch], mut hear: impl FnMut(f32)) {
        while let Some(vector) = sketches.split_off(..self.parts.len()) {
            let mut cosine = self.offset;
            for (part, sketch) in self.parts.iter().zip(vector) {
                let mut against = 0;
                for word in 0..WORDS {
                    let differing = part.signs[word] ^ sketch.signs[word];
                    against += differing.count_ones()
                        + (LARGE - 1) * (differing & part.large[word]).count_ones();
                }
                cosine +=
                    (part.full - (2 * against) as f32) * part.step * sketch.step + sketch.offset;
            }
            hear(cosine);
        }
    }
}

/// Each part of a vector's difference from the centre, with that part of the centre.
fn differences<'a>(
    vector: &[f32],
    centre: &'a [f32],
) -> impl Iterator<Item = (Vec<f32>, &'a [f32])> {
    let parts = vector.chunks(DIMENSIONS).zip(centre.chunks(DIMENSIONS));
    parts.map(|(own, centre)| (own.iter().zip(centre).map(|(a, b)| a - b).collect(), centre))
}

fn bits(values: &[f32], is_set: impl Fn(f32) -> bool) -> Bits {
    let mut flags = [0; DIMENSIONS];
    flags.iter_mut().zip(values).for_each(|(flag, &value)| *flag = u8::from(is_set(value)));
    // Any order serves. In this one, eight flags are moved at once.
    let (eights, mut bits) = (flags.as_chunks().0, Bits::default());
    for (place, eight) in eights.iter().enumerate() {
        bits[place / 8] |= u64::from_le_bytes(*eight) << (place % 8);
    }
    bits
}

/// The size of a level with which the rounded values' product with the true ones comes out right.
/// `product` is that of one value with its level.
fn step(values: &[f32], product: impl Fn(f32) -> f32) -> f32 {
    sum(values, values, |a, b| a * b) / sum(values, values, |a, _| product(a)).max(f32::EPSILON)
}

/// In several strands, which the compiler can add side by side.
fn sum(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|strand| sums[strand] + term(a[strand], b[strand]));
    }
    a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).chain(sums).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn estimates_are_near_and_unbiased_for_any_width_and_centre() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, common) in [(384, 0.0), (384, 0.8), (312, 0.3), (1024, 0.3)] {
            // Of about length 1, with this cosine to `base`.
            let mut near = |base: &[f32], cosine: f32| -> Vec<f32> {
                let spread = ((1.0 - cosine * cosine) * 3.0 / width as f32).sqrt();
                let mut noise = || (0..4).map(|_| random.f32() - 0.5).sum::<f32>();
                base.iter().map(|value| cosine * value + spread * noise()).collect()
            };
            let axis = near(&vec![0.0; width], 0.0);
            let centre: Vec<_> = axis.iter().map(|value| common * value).collect();
            let mut errors = Vec::new();
            for round in 0..200 {
                let query = near(&axis, common);
                let passage = near(&query, round as f32 / 200.0);
                let sketches: Vec<_> = Sketch::all(&passage, &centre).collect();
                let exact = sum(&query, &passage, |a, b| a * b);
                Probe::new(&query, &centre).cosines(&sketches, |own| errors.push(own - exact));
            }
            let mean = |term: fn(f32, f32) -> f32| sum(&errors, &errors, term) / 200.0;
            let (bias, spread) = (mean(|a, _| a), mean(|a, b| a * b).sqrt());
            assert!(errors.len() == 200 && bias.abs() < 0.02 && spread < 0.06, "{bias} {spread}");
        }
    }
}
