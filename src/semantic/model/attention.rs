//! Self-attention. Each lane of a register works for one token, so the softmax never adds across a
//! register.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rten_simd::SimdUnaryOp;
use rten_vecmath::Exp;

/// So many tokens attend at once.
pub const LANES: usize = 16;
/// So many sums are kept in registers together.
const TILE: usize = 4;

type Lanes = [f32; LANES];

/// Each row of `projections` has a token's query, key and value, each `width` long.
#[derive(Clone, Copy)]
pub struct Attention<'a> {
    pub projections: &'a [f32],
    pub width: usize,
    pub heads: usize,
}

impl Attention<'_> {
    /// Fills `results` with a row for each token from the `first` on.
    pub fn apply(self, first: usize, results: &mut [f32]) {
        dispatch!(Level::new(), simd => self.apply_with(simd, first, results));
    }

    #[inline(always)]
    fn apply_with<S: Simd>(self, simd: S, first: usize, results: &mut [f32]) {
        let Self { projections, width, heads } = self;
        let (stride, size) = (3 * width, width / heads);
        let scale = (size as f32).sqrt().recip();
        let mut shares = vec![[0.0; LANES]; projections.len() / stride];
        let (mut queries, mut mixed) = (vec![[0.0; LANES]; size], vec![[0.0; LANES]; size]);
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for start in (0..width).step_by(size) {
            // Where they lie, a head's rows would push each other out of the cache.
            for (own, start) in [(&mut keys, width + start), (&mut values, 2 * width + start)] {
                own.clear();
                projections
                    .chunks(stride)
                    .for_each(|row| own.extend_from_slice(&row[start..][..size]));
            }
            for (first, results) in (first..).step_by(LANES).zip(results.chunks_mut(LANES * width))
            {
                for (lane, row) in (0..LANES).zip(projections[first * stride..].chunks(stride)) {
                    for (query, value) in queries.iter_mut().zip(&row[start..]) {
                        query[lane] = value * scale;
                    }
                }
                combine(simd, &queries, &keys, [size, 1], &mut shares);
                let totals = exponentiate(simd, &mut shares);
                combine(simd, &shares, &values, [1, size], &mut mixed);
                for (lane, row) in (0..LANES).zip(results.chunks_exact_mut(width)) {
                    let share = totals[lane].recip();
                    for (result, mixed) in row[start..].iter_mut().zip(&mixed) {
                        *result = mixed[lane] * share;
                    }
                }
            }
        }
    }
}

/// Makes each of `sums` a weighted sum of `terms`. The `strides` lead to the weights of the next
/// sum, and of the next term.
#[inline(always)]
fn combine<S: Simd>(
    simd: S,
    terms: &[Lanes],
    weights: &[f32],
    strides: [usize; 2],
    sums: &mut [Lanes],
) {
    let (last, length) = (sums.len() - 1, (terms.len() - 1) * strides[1] + 1);
    for (first, sums) in (0..).step_by(TILE).zip(sums.chunks_mut(TILE)) {
        // The last sum fills up the last tile.
        let weights: [_; TILE] =
            std::array::from_fn(|sum| &weights[(first + sum).min(last) * strides[0]..][..length]);
        let mut tile = [f32x16::splat(simd, 0.0); TILE];
        for (place, term) in terms.iter().enumerate() {
            let term = f32x16::load_array_ref(simd, term);
            for sum in 0..TILE {
                tile[sum] = term.mul_add(weights[sum][place * strides[1]], tile[sum]);
            }
        }
        for (sum, own) in sums.iter_mut().zip(tile) {
            own.store_array(sum);
        }
    }
}

/// The softmax of each lane, but for dividing by its total, which is returned.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, shares: &mut [Lanes]) -> Lanes {
    let (mut most, mut total) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
    for share in &*shares {
        most = most.max(*share);
    }
    for share in &mut *shares {
        (f32x16::load_array_ref(simd, share) - most).store_array(share);
    }
    Exp {}.map_mut(shares.as_flattened_mut());
    for share in &*shares {
        total += f32x16::load_array_ref(simd, share);
    }
    total.to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_shape_gives_what_the_formula_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for (tokens, first, width, heads) in [(1, 0, 4, 4), (19, 0, 26, 2), (40, 17, 64, 2)] {
            let projections: Vec<_> =
                (0..tokens * 3 * width).map(|_| 4.0 * random.f32() - 2.0).collect();
            let mut results = vec![0.0; (tokens - first) * width];
            Attention { projections: &projections, width, heads }.apply(first, &mut results);
            let (rows, size) = (projections.chunks(3 * width), width / heads);
            for (place, found) in results.into_iter().enumerate() {
                let (own, column) =
                    (&projections[(first + place / width) * 3 * width..], place % width);
                let head = column / size * size..(column / size + 1) * size;
                let share = |row: &[f32]| {
                    let product: f32 = head.clone().map(|at| own[at] * row[width + at]).sum();
                    (product / (size as f32).sqrt()).exp()
                };
                let mixed: f32 = rows.clone().map(|row| share(row) * row[2 * width + column]).sum();
                let exact = mixed / rows.clone().map(share).sum::<f32>();
                assert!((found - exact).abs() < 1e-4, "{found} is not {exact}");
            }
        }
    }
}
