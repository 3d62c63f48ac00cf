//! How the compact recipe's networks start.

use crate::adam::Adam;
use crate::compute::Compute;
use crate::gan::networks::Network;
use crate::layers::{Init, Layer, Layers, Mode, Spec};
use pareido_core::seed::Seed;

/// Of every leaky ReLU in the recipe.
pub const LEAKY_SLOPE: f32 = 0.2;
const ADAM_BETA1: f64 = 0.5;
const ADAM_BETA2: f64 = 0.99;

/// A layer, and how large its first weights are. With no norms in the networks, these gains keep their maps in scale.
pub struct LayerInit {
    pub spec: Spec,
    gain: f32,
}

impl LayerInit {
    pub fn new(spec: Spec, gain: f32) -> LayerInit {
        LayerInit { spec, gain }
    }

    /// Its weights are normal, with a standard deviation of `gain × √(2 / fan-in)` (He et al. 2015).
    fn random_layer(&self, seed: Seed, compute: &Compute) -> Layer {
        let fan_in = self.spec.conv.inputs * self.spec.conv.kernel.pow(2);
        let sd = self.gain * (2.0 / fan_in as f32).sqrt();
        Layers::random([self.spec.clone()], Init::Normal(sd), seed, compute)[0].in_mode(Mode::Train)
    }
}

pub fn untrained_network(name: &'static str, inits: Vec<LayerInit>, seed: Seed, compute: &Compute) -> Network {
    let layers = inits.iter().map(|init| init.random_layer(seed.named(name), compute)).collect();
    let specs = inits.into_iter().map(|init| init.spec).collect();
    Network::new(name, specs, layers, Adam::new(ADAM_BETA1, ADAM_BETA2))
}
