//! The layers of a transformer, on RTen's kernels. Each takes a row of numbers for each token.

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedBMatrix,
    QuantParams,
};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_vecmath::{Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::quantize::{self, Quantized};

const SHAPES: &str = "the shapes were checked on loading";

/// This processor's fastest ways to multiply matrices, and buffers that one layer after another
/// uses.
#[derive(Default)]
pub struct Workspace {
    bytes: GemmExecutor<u8, i8, i32>,
    floats: GemmExecutor,
    levels: Vec<u8>,
    sums: Vec<i32>,
}

/// Multiplies in 8 bits, with a scale for each token and for each output.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn new(weights: &[f32], bias: Vec<f32>) -> Self {
        let (inputs, kernel) = (weights.len() / bias.len(), Workspace::default().bytes);
        // Older processors add pairs of products in 16 bits, which full bytes would overflow.
        let top = if kernel.may_saturate() { i8::MAX / 2 } else { i8::MAX };
        let Quantized { levels, steps } = Quantized::new(weights, inputs, top);
        let by_output = Matrix::from_data([bias.len(), inputs], &levels[..]);
        Self { weights: kernel.prepack_b(by_output.transposed()), steps, bias }
    }

    pub fn apply(&self, space: &mut Workspace, rows: &[f32], results: &mut Vec<f32>) {
        let (inputs, outputs) = (self.weights.rows(), self.weights.cols());
        space.levels.clear();
        let (row_steps, zeros): (Vec<_>, Vec<_>) = rows
            .chunks_exact(inputs)
            .map(|row| quantize::append_unsigned(row, &mut space.levels))
            .unzip();
        let size = zeros.len() * outputs;
        space.sums.reserve(size);
        let sums = space.bytes.gemm_uninit(
            &mut space.sums.spare_capacity_mut()[..size],
            GemmInputA::Unpacked(Matrix::from_data([zeros.len(), inputs], &space.levels[..])),
            GemmInputB::Packed(&self.weights),
            GemmUninitOptions {
                a_quant: Some(QuantParams { zero_point: &zeros }),
                ..Default::default()
            },
        );
        results.resize(size, 0.0);
        Dequantize { layer: self, sums: sums.expect(SHAPES), row_steps: &row_steps, results }
            .dispatch();
    }
}

/// Plain loops, which `dispatch` has compiled for each kind of processor.
struct Dequantize<'a> {
    layer: &'a Linear,
    sums: &'a [i32],
    row_steps: &'a [f32],
    results: &'a mut [f32],
}

impl SimdOp for Dequantize<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let Linear { steps, bias, .. } = self.layer;
        let rows =
            self.results.chunks_exact_mut(bias.len()).zip(self.sums.chunks_exact(bias.len()));
        for ((results, sums), row_step) in rows.zip(self.row_steps) {
            for (((result, &sum), step), bias) in results.iter_mut().zip(sums).zip(steps).zip(bias)
            {
                *result = sum as f32 * row_step * step + bias;
            }
        }
    }
}

pub struct LayerNorm {
    pub scale: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    /// Adds `addend` to `rows`, and normalises each.
    pub fn apply(&self, rows: &mut [f32], addend: &[f32]) {
        rows.iter_mut().zip(addend).for_each(|(value, addend)| *value += addend);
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
    }
}

/// Self-attention. Each row of `projections` has a token's query, key and value,
/// each `width` long. `results` has room for the rows of the first tokens, or of all.
pub fn attend(
    space: &Workspace,
    projections: &[f32],
    width: usize,
    heads: usize,
    results: &mut [f32],
) {
    let (tokens, size) = (projections.len() / (3 * width), width / heads);
    let wanted = results.len() / width;
    let projections = Matrix::from_data([tokens, 3 * width], projections);
    let multiply = |product: &mut [f32], left: Matrix, right: Matrix, alpha| {
        let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
        let options = GemmOptions { alpha, ..Default::default() };
        space.floats.gemm(product, left, right, options).expect(SHAPES);
    };
    let (mut shares, mut mixed) = (vec![0.0; wanted * tokens], vec![0.0; wanted * size]);
    for start in (0..width).step_by(size) {
        let [queries, keys, values] =
            [(wanted, start), (tokens, start + width), (tokens, start + 2 * width)]
                .map(|(rows, start)| projections.slice((..rows, start..start + size)));
        multiply(&mut shares, queries, keys.transposed(), (size as f32).sqrt().recip());
        for row in shares.chunks_exact_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(&mut mixed, Matrix::from_data([wanted, tokens], &shares[..]), values, 1.0);
        for (result, mixed) in results.chunks_exact_mut(width).zip(mixed.chunks_exact(size)) {
            result[start..start + size].copy_from_slice(mixed);
        }
    }
}
