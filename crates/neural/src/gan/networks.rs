//! CycleGAN's four networks, each with its optimiser.

use crate::adam::Adam;
use crate::compute::Compute;
use crate::layers::{Layer, Layers, Mode, Spec, through_adding};
use crate::weights::{Error, Weights};
use burn::tensor::{Gradients, Tensor};

// Each network's name in a checkpoint, and of the random stream that its first weights come from.
pub const TO_SCENE: &str = "to_scene";
pub const TO_FACE: &str = "to_face";
pub const SCENE_DISCRIMINATOR: &str = "scene_critic";
pub const FACE_DISCRIMINATOR: &str = "face_critic";

pub const LAYERS_PER_BLOCK: usize = 2;

/// Residual blocks in turn: `x ← x + block(x)`.
pub fn through_blocks(layers: &[Layer], mut x: Tensor<4>) -> Tensor<4> {
    for block in layers.chunks(LAYERS_PER_BLOCK) {
        x = through_adding(block, x.clone(), x);
    }
    x
}

/// Layers in training, with their optimiser.
pub struct Network {
    name: &'static str,
    specs: Vec<Spec>,
    pub layers: Layers,
    adam: Adam,
}

impl Network {
    pub fn new(name: &'static str, specs: Vec<Spec>, layers: Layers, adam: Adam) -> Network {
        Network { name, specs, layers, adam }
    }

    /// A copy that gets no gradients of its own, though they still pass through it to its input.
    pub fn frozen(&self) -> Layers {
        self.layers.in_mode(Mode::Frozen)
    }

    /// Layers of this network's shape, with stored weights.
    pub fn load_layers(&self, weights: &Weights, compute: &Compute) -> Result<Layers, Error> {
        Layers::load(self.specs.clone(), weights, compute)
    }

    fn update(&mut self, gradients: &mut [Gradients], rate: f32) {
        self.adam.step(&mut self.layers, gradients, rate);
    }

    fn export_into(&self, state: &mut Weights) {
        state.insert_under(&format!("{}.", self.name), self.layers.export());
        state.insert_under(&format!("adam.{}.", self.name), self.adam.export(&self.layers));
    }

    fn restore_from(&mut self, state: &mut Weights, compute: &Compute) -> Result<(), Error> {
        self.layers = self.load_layers(&state.remove_under(&format!("{}.", self.name)), compute)?;
        self.adam.restore(&self.layers, &state.remove_under(&format!("adam.{}.", self.name)))
    }
}

pub struct Generators {
    /// The thesis's `G_A→B`, and the reference implementation's `G_A`.
    pub to_scene: Network,
    /// The thesis's `G_B→A`, and the reference implementation's `G_B`.
    pub to_face: Network,
}

impl Generators {
    /// One step of Adam down the sum of the gradients.
    pub fn update(&mut self, gradients: &mut [Gradients], rate: f32) {
        self.to_scene.update(gradients, rate);
        self.to_face.update(gradients, rate);
    }
}

pub struct Discriminators {
    /// The thesis's `D_B`, but the reference implementation's `D_A`.
    pub scene: Network,
    /// The thesis's `D_A`, but the reference implementation's `D_B`.
    pub face: Network,
}

impl Discriminators {
    /// One step of Adam down the sum of the gradients.
    pub fn update(&mut self, gradients: &mut [Gradients], rate: f32) {
        self.scene.update(gradients, rate);
        self.face.update(gradients, rate);
    }
}

pub struct CycleGan {
    pub generators: Generators,
    pub discriminators: Discriminators,
}

impl CycleGan {
    /// The weights of all four networks, and the state of their optimisers.
    pub fn export(&self) -> Weights {
        let mut state = Weights::default();
        self.generators.to_scene.export_into(&mut state);
        self.generators.to_face.export_into(&mut state);
        self.discriminators.scene.export_into(&mut state);
        self.discriminators.face.export_into(&mut state);
        state
    }

    /// Continues from what [`CycleGan::export`] gave, and takes those tensors out of `state`.
    pub fn restore(&mut self, state: &mut Weights, compute: &Compute) -> Result<(), Error> {
        self.generators.to_scene.restore_from(state, compute)?;
        self.generators.to_face.restore_from(state, compute)?;
        self.discriminators.scene.restore_from(state, compute)?;
        self.discriminators.face.restore_from(state, compute)
    }
}
