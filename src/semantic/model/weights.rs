//! Reading named tensors from a safetensors file.

use safetensors::{Dtype, SafeTensors};

pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, String> {
        let tensors = SafeTensors::deserialize(bytes);
        tensors.map(Self).map_err(|error| format!("its weights cannot be read ({error})"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.tensor(name).is_ok()
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        // A model with a head, such as a classifier, keeps its encoder under `bert`.
        let tensor = self.0.tensor(name).or_else(|_| self.0.tensor(&format!("bert.{name}")));
        let tensor = tensor.map_err(|_| format!("its weights lack {name}"))?;
        if tensor.shape() != shape || shape.contains(&0) {
            return Err(format!("{name} has the shape {:?}, not {shape:?}", tensor.shape()));
        }
        let bytes = tensor.data();
        match tensor.dtype() {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()),
            Dtype::F16 => Ok((bytes.as_chunks().0.iter())
                .map(|&bytes| half::f16::from_le_bytes(bytes).to_f32())
                .collect()),
            other => Err(format!("{name} is stored as {other}, not as F32 or F16")),
        }
    }

    /// A dense layer's weights, with a row for each output, and its bias.
    pub fn dense(&self, name: &str, shape: [usize; 2]) -> Result<(Vec<f32>, Vec<f32>), String> {
        let weights = self.tensor(&format!("{name}.weight"), &shape)?;
        Ok((weights, self.tensor(&format!("{name}.bias"), &shape[..1])?))
    }
}
