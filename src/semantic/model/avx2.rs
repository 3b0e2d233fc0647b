//! Multiplying matrices of bytes on processors that have AVX2 and no dot-product instruction.
//!
//! They multiply pairs of bytes into 16 bits, and widening each result costs as much again. Here
//! the weights are rounded so that several results can be added in 16 bits first, whatever the
//! other matrix holds. A general kernel such as RTen's cannot count on that.

use std::arch::x86_64::{
    __m256i, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16,
    _mm256_set1_epi16, _mm256_set1_epi32, _mm256_setzero_si256,
};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Level, i8x32, i32x8};

use super::quantize::Quantized;

/// One instruction takes this many inputs of each of this many outputs.
const QUAD: usize = 4;
const LANES: usize = 8;
/// So many instructions' results are added before they are widened.
const STEPS: usize = 4;
const DEPTH: usize = STEPS * QUAD;
/// So many registers of results are worked out together.
const REGISTERS: usize = 4;
const COLUMNS: usize = REGISTERS * LANES;
/// So many blocks stay in the fastest cache while every row passes them.
const CACHED_BLOCKS: usize = 24;
/// The most that the weights of one sign in a 16-bit sum may add up to. Rounding adds up to a half
/// to each of them, and 128 times the largest input still fits.
const MOST: f32 = (128 - STEPS) as f32;

/// The weights of `DEPTH` inputs for `COLUMNS` outputs.
type Block = [[i8x32<Avx2>; REGISTERS]; STEPS];

pub struct Panels {
    avx2: Avx2,
    /// All those of the first outputs, then of the next.
    blocks: Vec<Block>,
    /// Of each output's weights.
    totals: Vec<i32>,
}

impl Panels {
    /// With each output's step. `None` if the processor or the shape does not suit.
    pub fn new(weights: &[f32], inputs: usize) -> Option<(Self, Vec<f32>)> {
        let fits = inputs.is_multiple_of(DEPTH) && weights.len().is_multiple_of(inputs * COLUMNS);
        let avx2 = Level::new().as_avx2().filter(|_| fits)?;
        let Quantized { levels, steps } =
            Quantized::with_steps(weights, inputs, |row| largest_sum(row) / MOST);
        let zero = [[i8x32::splat(avx2, 0); REGISTERS]; STEPS];
        let mut blocks = vec![zero; levels.len() / (DEPTH * COLUMNS)];
        for (output, row) in levels.chunks_exact(inputs).enumerate() {
            let panel = &mut blocks[output / COLUMNS * (inputs / DEPTH)..];
            let (register, lane) = (output % COLUMNS / LANES, output % LANES);
            for (step, quad) in panel.as_flattened_mut().iter_mut().zip(row.as_chunks::<QUAD>().0) {
                step[register].as_mut_slice()[lane * QUAD..][..QUAD].copy_from_slice(quad);
            }
        }
        let total = |row: &[i8]| row.iter().copied().map(i32::from).sum();
        let totals = levels.chunks_exact(inputs).map(total).collect();
        Some((Self { avx2, blocks, totals }, steps))
    }

    /// Each row of `levels` has its level of zero in `zeros`. Gives the sums of a few outputs at a
    /// time, with their row and the first one's column.
    pub fn multiply(&self, levels: &[u8], zeros: &[u8], hear: impl FnMut(usize, usize, &[i32])) {
        multiply(self.avx2, self, levels.as_chunks().0, zeros, hear);
    }
}

/// Of the weights of one sign that meet in 16 bits: the first pairs of some quads, or the second.
fn largest_sum(row: &[f32]) -> f32 {
    let mut largest = 0.0;
    for block in row.as_chunks::<DEPTH>().0 {
        let (mut sums, mut sizes) = ([0.0_f32; QUAD], [0.0_f32; QUAD]);
        for quad in block.as_chunks::<QUAD>().0 {
            for place in 0..QUAD {
                sums[place] += quad[place];
                sizes[place] += quad[place].abs();
            }
        }
        let of_pair =
            |at: usize| (sizes[at] + sizes[at + 1] + (sums[at] + sums[at + 1]).abs()) / 2.0;
        largest = of_pair(0).max(of_pair(2)).max(largest);
    }
    largest
}

fearless_simd::kernel!(
    fn multiply(
        avx2: Avx2,
        weights: &Panels,
        levels: &[[u8; DEPTH]],
        zeros: &[u8],
        hear: impl FnMut(usize, usize, &[i32]),
    ) {
        let (mut hear, depth) = (hear, levels.len() / zeros.len());
        let mut tiles = vec![[_mm256_setzero_si256(); REGISTERS]; zeros.len()];
        let panels = weights.blocks.chunks_exact(depth).zip(weights.totals.chunks_exact(COLUMNS));
        for (number, (panel, totals)) in panels.enumerate() {
            for (part, blocks) in panel.chunks(CACHED_BLOCKS).enumerate() {
                for (row, tile) in tiles.iter_mut().enumerate() {
                    let inputs = &levels[row * depth + part * CACHED_BLOCKS..];
                    *tile = add_products(avx2, *tile, inputs, blocks);
                }
            }
            for (row, (tile, &zero)) in tiles.iter_mut().zip(zeros).enumerate() {
                let mut sums = [[0; LANES]; REGISTERS];
                for (register, sum) in sums.iter_mut().enumerate() {
                    let totals = i32x8::from_slice(avx2, &totals[register * LANES..][..LANES]);
                    let with_zero = i32x8::simd_from(avx2, tile[register]);
                    (with_zero - totals * i32::from(zero)).store_array(sum);
                }
                hear(row, number * COLUMNS, sums.as_flattened());
                *tile = [_mm256_setzero_si256(); REGISTERS];
            }
        }
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn add_products(
        _avx2: Avx2,
        tile: [__m256i; REGISTERS],
        inputs: &[[u8; DEPTH]],
        blocks: &[Block],
    ) -> [__m256i; REGISTERS] {
        let mut tile = tile;
        for (inputs, block) in inputs.iter().zip(blocks) {
            let mut short = [_mm256_setzero_si256(); REGISTERS];
            for (quad, weights) in inputs.as_chunks::<QUAD>().0.iter().zip(block) {
                let quad = _mm256_set1_epi32(i32::from_le_bytes(*quad));
                for register in 0..REGISTERS {
                    let pairs = _mm256_maddubs_epi16(quad, weights[register].into());
                    short[register] = _mm256_add_epi16(short[register], pairs);
                }
            }
            for register in 0..REGISTERS {
                let wide = _mm256_madd_epi16(short[register], _mm256_set1_epi16(1));
                tile[register] = _mm256_add_epi32(tile[register], wide);
            }
        }
        tile
    }
);
