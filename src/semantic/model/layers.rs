//! The layers of a transformer, on RTen's kernels. Each takes a row of numbers for each token.

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedBMatrix,
    QuantParams,
};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::quantize::{self, Quantized};

const SHAPES: &str = "the shapes were checked on loading";

/// The fastest ways to multiply matrices on this processor.
#[derive(Default)]
pub struct Kernels {
    bytes: GemmExecutor<u8, i8, i32>,
    floats: GemmExecutor,
}

/// Multiplies in 8 bits, with a scale for each token and for each output.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn new(kernels: &Kernels, weights: &[f32], bias: Vec<f32>) -> Self {
        let inputs = weights.len() / bias.len();
        // Older processors add pairs of products in 16 bits, which full bytes would overflow.
        let top = if kernels.bytes.may_saturate() { i8::MAX / 2 } else { i8::MAX };
        let Quantized { levels, steps } = Quantized::new(weights, inputs, top);
        let by_output = Matrix::from_data([bias.len(), inputs], &levels[..]);
        Self { weights: kernels.bytes.prepack_b(by_output.transposed()), steps, bias }
    }

    pub fn apply(&self, kernels: &Kernels, rows: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (self.weights.rows(), self.weights.cols());
        let mut levels = Vec::with_capacity(rows.len());
        let (steps, zeros): (Vec<_>, Vec<_>) = rows
            .chunks_exact(inputs)
            .map(|row| quantize::append_unsigned(row, &mut levels))
            .unzip();
        let size = steps.len() * outputs;
        let mut room = Vec::with_capacity(size);
        let sums = kernels.bytes.gemm_uninit(
            &mut room.spare_capacity_mut()[..size],
            GemmInputA::Unpacked(Matrix::from_data([steps.len(), inputs], &levels[..])),
            GemmInputB::Packed(&self.weights),
            GemmUninitOptions {
                a_quant: Some(QuantParams { zero_point: &zeros }),
                ..Default::default()
            },
        );
        let mut results = Vec::with_capacity(size);
        for (sums, row_step) in sums.expect(SHAPES).chunks_exact(outputs).zip(steps) {
            let columns = sums.iter().zip(&self.steps).zip(&self.bias);
            results.extend(columns.map(|((&sum, step), bias)| sum as f32 * row_step * step + bias));
        }
        results
    }
}

pub struct LayerNorm {
    pub scale: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    /// Adds `residual` to `rows`, and normalises each.
    pub fn apply(&self, mut rows: Vec<f32>, residual: &[f32]) -> Vec<f32> {
        rows.iter_mut().zip(residual).for_each(|(value, residual)| *value += residual);
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                ..Default::default()
            };
            Normalize::new_mut(row, options).dispatch();
        }
        rows
    }
}

/// Self-attention. Each of `projections`' rows has a token's query, key and value, each `width`
/// long.
pub fn attend(kernels: &Kernels, projections: &[f32], width: usize, heads: usize) -> Vec<f32> {
    let (tokens, size) = (projections.len() / (3 * width), width / heads);
    let projections = Matrix::from_data([tokens, 3 * width], projections);
    let multiply = |product: &mut [f32], left: Matrix, right: Matrix, alpha| {
        let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
        let options = GemmOptions { alpha, ..Default::default() };
        kernels.floats.gemm(product, left, right, options).expect(SHAPES);
    };
    let (mut shares, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * size]);
    let mut results = vec![0.0; tokens * width];
    for start in (0..width).step_by(size) {
        let [queries, keys, values] = [start, start + width, start + 2 * width]
            .map(|start| projections.slice((.., start..start + size)));
        multiply(&mut shares, queries, keys.transposed(), (size as f32).sqrt().recip());
        for row in shares.chunks_exact_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(&mut mixed, Matrix::from_data([tokens, tokens], &shares[..]), values, 1.0);
        for (result, mixed) in results.chunks_exact_mut(width).zip(mixed.chunks_exact(size)) {
            result[start..start + size].copy_from_slice(mixed);
        }
    }
    results
}
