//! The one kind of layer that every network here is made of, and a list of them.
//!
//! Activations are `[pictures, rows, columns, channels]`. A network is a list of [`Spec`]s and a function that calls
//! the layers in its own order:
//!
//! ```text
//! let mut net = Layers::random(specs, Init::He, seed, &compute);
//! let x = net[0].forward(compute.tensor(pixels, [8, 240, 320, 3]));
//! let y = through_adding(&net[1..], x.clone(), x);
//! adam.step(&mut net, &mut [loss(y).backward()], 1e-3);
//! ```

mod burn_ops;
pub mod extension;
mod layer;
mod spec;
#[cfg(test)]
mod tests;

pub use layer::{Layer, Mode, Parameter};
pub use spec::Spec;

use crate::compute::Compute;
use crate::weights::{Error, Weights};
use burn::tensor::Tensor;
use layer::Role;
use pareido_core::seed::Seed;
use rand::RngExt;
use rand_distr::StandardNormal;
use std::convert::Infallible;

/// Each layer in turn. On the CPU this is quicker than calling them one by one.
pub fn through<'a>(layers: impl IntoIterator<Item = &'a Layer>, x: Tensor<4>) -> Tensor<4> {
    apply(&Vec::from_iter(layers), x, None)
}

/// `through(layers, x) + addend`. An addend with sides half as long is doubled first: bilinearly, with zeros beyond
/// its edges.
pub fn through_adding<'a>(layers: impl IntoIterator<Item = &'a Layer>, x: Tensor<4>, addend: Tensor<4>) -> Tensor<4> {
    apply(&Vec::from_iter(layers), x, Some(addend))
}

fn apply(layers: &[&Layer], x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    if layers[0].compute.is_cpu() {
        extension::forward(layers, x, addend)
    } else {
        burn_ops::forward(layers, x, addend)
    }
}

/// How convolutions' weights are drawn. Biases start at zero and norms at the identity.
#[derive(Clone, Copy, Debug)]
pub enum Init {
    /// Normal, with this standard deviation.
    Normal(f32),
    /// Normal, with variance 2 / inputs per output (He et al. 2015).
    He,
}

/// A network's layers. It indexes, slices and iterates as `[Layer]`.
#[derive(Debug)]
pub struct Layers(Vec<Layer>);

impl Layers {
    /// New layers in [`Mode::Train`]. Each draws from a stream of its own name.
    pub fn random(specs: impl IntoIterator<Item = Spec>, init: Init, seed: Seed, compute: &Compute) -> Layers {
        let layer = |spec: Spec| {
            let [rows, columns, inputs, _] = spec.conv.weight_shape();
            let deviation = match init {
                Init::Normal(deviation) => deviation,
                Init::He => (2.0 / (rows * columns * inputs) as f32).sqrt(),
            };
            let Ok(layer) = Layer::new(spec, compute, |role, name, shape| {
                let mut rng = seed.named(name).rng();
                let draw = |_| match role {
                    Role::Weight => deviation * rng.sample::<f32, _>(StandardNormal),
                    Role::Scale | Role::Variance => 1.0,
                    Role::Bias | Role::Mean => 0.0,
                };
                Ok::<_, Infallible>((0..shape.iter().product()).map(draw).collect())
            });
            layer
        };
        specs.into_iter().map(layer).collect()
    }

    /// Stored layers, in [`Mode::Train`]. Tensors that no layer names are ignored.
    pub fn load(specs: impl IntoIterator<Item = Spec>, weights: &Weights, compute: &Compute) -> Result<Layers, Error> {
        let stored = |role, name: &str, shape: &[usize]| {
            let values = weights.checked(name, shape)?;
            if role == Role::Variance && values.iter().any(|&variance| variance < 0.0) {
                return Err(Error::Impossible { path: weights.path.clone(), name: name.into() });
            }
            Ok(values.to_vec())
        };
        specs.into_iter().map(|spec| Layer::new(spec, compute, stored)).collect()
    }

    /// PyTorch's `state_dict`.
    pub fn export(&self) -> Weights {
        Weights { tensors: self.iter().flat_map(Layer::export).collect(), ..Weights::default() }
    }

    /// An independent copy, which costs next to nothing until one of the two is trained. For a mixture of modes,
    /// collect [`Layer::in_mode`]s. Layers that train belong to one thread; frozen ones can be shared.
    pub fn in_mode(&self, mode: Mode) -> Layers {
        self.iter().map(|layer| layer.in_mode(mode)).collect()
    }

    /// Moves each weight `share` of the way to `other`'s: one step of a running average.
    pub fn move_toward(&mut self, other: &Layers, share: f32) {
        self.0.iter_mut().zip(other.iter()).for_each(|(layer, other)| layer.move_toward(other, share));
    }

    /// Everything that training changes by its gradient.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.iter().flat_map(Layer::parameters)
    }
}

impl FromIterator<Layer> for Layers {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Layers {
        Layers(layers.into_iter().collect())
    }
}

impl<'a> IntoIterator for &'a Layers {
    type Item = &'a Layer;
    type IntoIter = std::slice::Iter<'a, Layer>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl std::ops::Deref for Layers {
    type Target = [Layer];

    fn deref(&self) -> &[Layer] {
        &self.0
    }
}

impl std::ops::DerefMut for Layers {
    fn deref_mut(&mut self) -> &mut [Layer] {
        &mut self.0
    }
}
