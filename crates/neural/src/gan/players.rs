//! CycleGAN's four networks with their optimisers, and the losses that both recipes are made of.

use crate::adam::Adam;
use crate::compute::{Compute, values};
use crate::layers::{Layer, Layers, Spec, through_adding};
use crate::weights::{Error, Weights};
use burn::tensor::{Gradients, Tensor};

pub struct Player {
    specs: Vec<Spec>,
    pub layers: Layers,
    adam: Adam,
}

impl Player {
    pub fn new(specs: Vec<Spec>, layers: Layers, [beta1, beta2]: [f64; 2]) -> Player {
        Player { specs, layers, adam: Adam::new(beta1, beta2) }
    }
}

/// One step down the sum of some losses.
pub fn descend(players: &mut [&mut Player; 2], gradients: &mut [Gradients], rate: f32) {
    for Player { layers, adam, .. } in players {
        adam.step(layers, gradients, rate);
    }
}

/// The reference implementation calls these `G_A`, `G_B`, `D_A` and `D_B`.
pub struct Players {
    pub to_scene: Player,
    pub to_face: Player,
    pub scene_critic: Player,
    pub face_critic: Player,
}

const NAMES: [&str; 4] = ["to_scene", "to_face", "scene_critic", "face_critic"];

impl Players {
    /// The generators and the critics, each with the scenes' first.
    pub fn sides(&mut self) -> [[&mut Player; 2]; 2] {
        [[&mut self.to_scene, &mut self.to_face], [&mut self.scene_critic, &mut self.face_critic]]
    }

    pub fn export(&self) -> Weights {
        let mut state = Weights::default();
        for (name, player) in NAMES.iter().zip([&self.to_scene, &self.to_face, &self.scene_critic, &self.face_critic]) {
            state.insert_under(&format!("{name}."), player.layers.export());
            state.insert_under(&format!("adam.{name}."), player.adam.export(&player.layers));
        }
        state
    }

    pub fn restore(&mut self, state: &mut Weights, compute: &Compute) -> Result<(), Error> {
        let Players { to_scene, to_face, scene_critic, face_critic } = self;
        for (name, player) in NAMES.iter().zip([to_scene, to_face, scene_critic, face_critic]) {
            player.layers = Layers::load(player.specs.clone(), &state.remove_under(&format!("{name}.")), compute)?;
            player.adam.restore(&player.layers, &state.remove_under(&format!("adam.{name}.")))?;
        }
        Ok(())
    }
}

/// Residual blocks of two layers each.
pub fn through_blocks(layers: &[Layer], x: Tensor<4>) -> Tensor<4> {
    layers.chunks(2).fold(x, |x, block| through_adding(block, x.clone(), x))
}

pub fn mean_absolute(x: Tensor<4>, target: Tensor<4>) -> Tensor<1> {
    (x - target).abs().mean()
}

/// The least-squares loss of a critic's verdicts (Mao et al. 2017): the target is 1 for real and 0 for fake.
pub fn mean_squared(verdicts: Tensor<4>, target: f32) -> Tensor<1> {
    (verdicts - target).square().mean()
}

/// A loss with its name and its weight in the objective.
pub struct Term(pub &'static str, pub f32, pub Tensor<1>);

/// The weighted sum, and each term's unweighted value.
pub fn total<const N: usize>(terms: [Term; N]) -> (Tensor<1>, [(&'static str, f32); N]) {
    let named = terms.each_ref().map(|Term(name, _, loss)| (*name, values(loss.clone().without_autodiff())[0]));
    let weighted = terms.into_iter().map(|Term(_, weight, loss)| loss * weight);
    (weighted.reduce(|sum, loss| sum + loss).expect("at least one term"), named)
}
