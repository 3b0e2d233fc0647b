//! What stands in for this module in a build without the `semantic` feature. A model can be named,
//! but loading it fails, so none of the methods of a loaded one is ever called.

mod source;

use std::convert::Infallible;

pub use source::ModelSource;

use crate::{Error, Result};

pub struct Model {
    pub digest: String,
    never: Infallible,
}

pub struct Reranker(Infallible);

#[derive(Clone)]
pub struct Vector(pub Vec<u8>);

pub struct Probe;

#[derive(Clone, Copy)]
pub struct Sketch;

impl ModelSource {
    pub fn load(&self, _: &dyn Fn(usize, usize)) -> Result<Model> {
        Err(self.absent())
    }

    pub fn load_reranker(&self, _: &dyn Fn(usize, usize)) -> Result<Reranker> {
        Err(self.absent())
    }

    pub fn needs_download(&self) -> bool {
        false
    }

    fn absent(&self) -> Error {
        self.fault("this build runs no models", "Build Pressmark with `--features semantic`")
    }
}

impl Model {
    pub fn embed_query(&self, _: &str) -> Vector {
        match self.never {}
    }

    pub fn embed_passage(&self, _: &str) -> Vector {
        match self.never {}
    }

    pub fn compare(&self, _: &Vector, _: &[u8], _: impl FnMut(f32)) {
        match self.never {}
    }

    pub fn estimate(&self, _: &Probe, _: &[Sketch], _: impl FnMut(f32)) {
        match self.never {}
    }

    pub fn probe(&self, _: &Vector) -> Probe {
        match self.never {}
    }

    pub fn sketch(&self, _: &[u8], _: &mut Vec<Sketch>) {
        match self.never {}
    }

    pub fn sketches_each(&self) -> usize {
        match self.never {}
    }

    pub fn languages(&self) -> &[String] {
        match self.never {}
    }

    pub fn knows(&self, _: &str) -> bool {
        match self.never {}
    }

    pub fn can_read(&self, _: &str) -> bool {
        match self.never {}
    }
}

impl Reranker {
    pub fn scores(&self, _: &str, _: &[&str]) -> Vec<f32> {
        match self.0 {}
    }

    pub fn languages(&self) -> &[String] {
        match self.0 {}
    }
}
