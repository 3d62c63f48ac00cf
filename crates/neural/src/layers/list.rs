//! A network's layers, and where their numbers come from.

use super::layer::{Layer, Role};
use super::parameter::{Mode, Parameter};
use super::spec::Spec;
use crate::compute::Compute;
use crate::weights::{Error, Weights};
use pareido_core::seed::Seed;
use rand::RngExt;
use rand_distr::StandardNormal;
use std::convert::Infallible;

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
    /// New layers in [`Mode::Train`]. Each weight tensor draws from a random stream of its own name.
    pub fn random(specs: impl IntoIterator<Item = Spec>, init: Init, seed: Seed, compute: &Compute) -> Layers {
        specs.into_iter().map(|spec| random_layer(spec, init, seed, compute)).collect()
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
        for (layer, target) in self.iter_mut().zip(other) {
            layer.move_toward(target, share);
        }
    }

    /// Everything that training changes by its gradient.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.iter().flat_map(Layer::parameters)
    }
}

fn random_layer(spec: Spec, init: Init, seed: Seed, compute: &Compute) -> Layer {
    let [rows, columns, inputs, _] = spec.conv.weight_shape();
    let deviation = match init {
        Init::Normal(deviation) => deviation,
        Init::He => (2.0 / (rows * columns * inputs) as f32).sqrt(),
    };
    let Ok(layer) = Layer::new(spec, compute, |role, name, shape| {
        let len = shape.iter().product();
        let values = match role {
            Role::Weight => {
                let mut rng = seed.named(name).rng();
                (0..len).map(|_| deviation * rng.sample::<f32, _>(StandardNormal)).collect()
            }
            Role::Scale | Role::Variance => vec![1.0; len],
            Role::Bias | Role::Mean => vec![0.0; len],
        };
        Ok::<_, Infallible>(values)
    });
    layer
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
