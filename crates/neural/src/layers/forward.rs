//! Running layers on whichever device they are on.

use super::layer::Layer;
use super::{burn_ops, extension};
use burn::tensor::Tensor;

impl Layer {
    pub fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        through([self], x)
    }
}

/// Each layer in turn. On the CPU this is quicker than calling them one by one.
pub fn through<'a>(layers: impl IntoIterator<Item = &'a Layer>, x: Tensor<4>) -> Tensor<4> {
    on_their_device(&Vec::from_iter(layers), x, None)
}

/// `through(layers, x) + addend`. An addend with sides half as long is upsampled first: bilinearly, with zeros beyond
/// its edges.
pub fn through_adding<'a>(layers: impl IntoIterator<Item = &'a Layer>, x: Tensor<4>, addend: Tensor<4>) -> Tensor<4> {
    on_their_device(&Vec::from_iter(layers), x, Some(addend))
}

fn on_their_device(layers: &[&Layer], x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    if layers[0].compute.is_cpu() {
        extension::forward(layers, x, addend)
    } else {
        burn_ops::forward(layers, x, addend)
    }
}
