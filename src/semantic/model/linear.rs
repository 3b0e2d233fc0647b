//! A dense layer in 8 bits, with a scale for each token and for each output.

use fearless_simd::{Level, dispatch};
use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams,
};
use rten_tensor::Matrix;

#[cfg(target_arch = "x86_64")]
use super::avx2::Panels;
use super::quantize::{self, Quantized};

/// This processor's fastest way to multiply matrices of bytes.
type Kernel = GemmExecutor<u8, i8, i32>;

pub struct Linear {
    weights: Packed,
    inputs: usize,
    steps: Vec<f32>,
    bias: Vec<f32>,
}

enum Packed {
    General(PackedBMatrix<i8>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Panels),
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn new(weights: &[f32], bias: Vec<f32>) -> Self {
        let inputs = weights.len() / bias.len();
        let (weights, steps) = Packed::new(weights, inputs);
        Self { weights, inputs, steps, bias }
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// `results` has room for a row for each of `rows`.
    pub fn apply(&self, rows: &[f32], results: &mut [f32]) {
        let mut levels = Vec::with_capacity(rows.len());
        let (row_steps, zeros): (Vec<_>, Vec<_>) = rows
            .chunks_exact(self.inputs)
            .map(|row| quantize::append_unsigned(row, &mut levels))
            .unzip();
        self.weights.multiply(
            &levels,
            &zeros,
            #[inline(always)]
            |row, column, sums| {
                let (columns, row_step) = (column..column + sums.len(), row_steps[row]);
                let (steps, bias) = (&self.steps[columns.clone()], &self.bias[columns.clone()]);
                let results = &mut results[row * self.outputs()..][columns];
                dequantize(sums, row_step, steps, bias, results);
            },
        );
    }
}

#[inline(always)]
fn dequantize(sums: &[i32], row_step: f32, steps: &[f32], bias: &[f32], results: &mut [f32]) {
    for (((result, &sum), step), bias) in results.iter_mut().zip(sums).zip(steps).zip(bias) {
        *result = sum as f32 * row_step * step + bias;
    }
}

impl Packed {
    /// With each output's step.
    fn new(weights: &[f32], inputs: usize) -> (Self, Vec<f32>) {
        let kernel = Kernel::default();
        #[cfg(target_arch = "x86_64")]
        if kernel.may_saturate()
            && let Some((panels, steps)) = Panels::new(weights, inputs)
        {
            return (Self::Avx2(panels), steps);
        }
        // Older processors add pairs of products in 16 bits, which full bytes would overflow.
        let top = if kernel.may_saturate() { i8::MAX / 2 } else { i8::MAX };
        let Quantized { levels, steps } = Quantized::new(weights, inputs, top);
        let by_output = Matrix::from_data([steps.len(), inputs], &levels[..]);
        (Self::General(kernel.prepack_b(by_output.transposed())), steps)
    }

    /// Gives the sums of some outputs at a time, with their row and the first one's column.
    fn multiply(&self, levels: &[u8], zeros: &[u8], mut hear: impl FnMut(usize, usize, &[i32])) {
        match self {
            Self::General(weights) => {
                let mut sums = Vec::with_capacity(zeros.len() * weights.cols());
                let sums = Kernel::default().gemm_uninit(
                    &mut sums.spare_capacity_mut()[..zeros.len() * weights.cols()],
                    GemmInputA::Unpacked(Matrix::from_data([zeros.len(), weights.rows()], levels)),
                    GemmInputB::Packed(weights),
                    GemmUninitOptions {
                        a_quant: Some(QuantParams { zero_point: zeros }),
                        ..Default::default()
                    },
                );
                let rows = sums.expect("the shapes were checked on loading").chunks(weights.cols());
                // So that `hear` is compiled for each kind of processor.
                dispatch!(Level::new(), _ => for (row, sums) in rows.enumerate() {
                    hear(row, 0, sums);
                });
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(panels) => panels.multiply(levels, zeros, hear),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Equal weights and the largest inputs are the worst case for sums in 16 bits.
    #[test]
    fn any_shape_gives_the_product_and_no_sum_overflows() {
        let mut random = fastrand::Rng::with_seed(1);
        for (tokens, inputs, outputs) in [(1, 16, 64), (7, 96, 128), (3, 400, 32), (5, 26, 7)] {
            for (middle, spread) in [(0.0, 2.0), (1.0, 0.0), (-1.0, 0.0), (1.0, 0.3)] {
                let mut draw = |count| -> Vec<_> {
                    (0..count).map(|_| middle + spread * (random.f32() - 0.5)).collect()
                };
                let [weights, rows, bias] =
                    [outputs * inputs, tokens * inputs, outputs].map(&mut draw);
                let mut results = vec![0.0; tokens * outputs];
                let layer = Linear::new(&weights, bias.clone());
                layer.apply(&rows, &mut results);
                for (place, found) in results.into_iter().enumerate() {
                    let (token, output) = (place / outputs, place % outputs);
                    let pairs =
                        rows[token * inputs..][..inputs].iter().zip(&weights[output * inputs..]);
                    let exact = pairs.map(|(a, b)| a * b).sum::<f32>() + bias[output];
                    let allowed = 0.04 * (exact.abs() + (inputs as f32).sqrt());
                    assert!((found - exact).abs() < allowed, "{found} is not {exact}");
                }
            }
        }
    }
}
