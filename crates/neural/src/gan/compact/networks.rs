//! The compact recipe's other three networks. Each list of layers gives the factor on their first weights.

use super::filters::{CRITIC_INPUTS, blurring, sharpening};
use crate::compute::Compute;
use crate::gan::players::mean_squared;
use crate::layers::{Layer, Spec, through_adding};
use burn::tensor::Tensor;

/// The scene-to-face generator: a blur and a small correction, at a quarter of the size. It cannot see fine detail, so
/// the other generator cannot satisfy the cycle loss by hiding the face there (Chu, Zhmoginov and Sandler 2017).
pub struct Sketcher {
    blurring: Layer,
}

impl Sketcher {
    pub fn specs() -> Vec<(Spec, f32)> {
        vec![
            (Spec::conv("first", 3, 16, 3).reflect().leaky_relu(0.2), 1.0),
            (Spec::conv("second", 16, 16, 3).reflect().leaky_relu(0.2), 1.0),
            (Spec::conv("output", 16, 3, 1), 0.01),
        ]
    }

    pub fn new(compute: &Compute) -> Sketcher {
        Sketcher { blurring: blurring(compute) }
    }

    pub fn sketch(&self, layers: &[Layer], quartered: Tensor<4>) -> Tensor<4> {
        let blurred = self.blurring.forward(quartered);
        through_adding([&layers[0], &layers[1], &layers[2].scaled(&[0.1; 3])], blurred.clone(), blurred)
    }
}

pub fn face_critic_specs() -> Vec<(Spec, f32)> {
    vec![
        (Spec::conv("first", 3, 16, 4).stride(2).leaky_relu(0.2), 1.0),
        (Spec::conv("second", 16, 32, 4).stride(2).leaky_relu(0.2), 1.0),
        (Spec::conv("verdict", 32, 1, 1), 0.3),
    ]
}

/// A PatchGAN that gives verdicts on patches of three sizes.
pub struct SceneCritic {
    sharpening: Layer,
}

/// What the scene critic makes of a batch.
pub struct Judgement {
    verdicts: Vec<Tensor<4>>,
    features: Vec<Tensor<4>>,
}

const DEPTH: usize = 4;

impl SceneCritic {
    pub fn specs(width: usize) -> Vec<(Spec, f32)> {
        let channels: [usize; DEPTH] = [width, 3 * width / 2, 3 * width, 4 * width];
        let first = Spec::conv("features.0", CRITIC_INPUTS, width, 3);
        let rest =
            (1..DEPTH).map(|at| Spec::conv(format!("features.{at}"), channels[at - 1], channels[at], 4).stride(2));
        let verdicts = (1..DEPTH).map(|at| (Spec::conv(format!("verdicts.{at}"), channels[at], 1, 1), 0.3));
        [first].into_iter().chain(rest).map(|spec| (spec.leaky_relu(0.2), 1.0)).chain(verdicts).collect()
    }

    pub fn new(compute: &Compute) -> SceneCritic {
        SceneCritic { sharpening: sharpening(compute) }
    }

    pub fn judge(&self, layers: &[Layer], folded: Tensor<4>) -> Judgement {
        let mut features = vec![layers[0].forward(self.sharpening.forward(folded))];
        for (at, layer) in layers[1..DEPTH].iter().enumerate() {
            features.push(layer.forward(features[at].clone()));
        }
        let verdicts = layers[DEPTH..].iter().zip(&features[1..]).map(|(layer, x)| layer.forward(x.clone())).collect();
        Judgement { verdicts, features }
    }
}

impl Judgement {
    pub fn distance_from(&self, target: f32) -> Tensor<1> {
        mean(self.verdicts.iter().map(|verdicts| mean_squared(verdicts.clone(), target)))
    }

    /// How far each picture's mean features are from those of its real partner (Salimans et al. 2016). Being means,
    /// they ask for the right kind and amount of texture, and not for each leaf in its place.
    pub fn texture_error(&self, real: &Judgement, picture_weights: Tensor<4>) -> Tensor<1> {
        mean(self.features.iter().zip(&real.features).map(|(fake, real)| {
            let real = pooled(real.clone().without_autodiff());
            let error = (pooled(fake.clone()) - real.clone()).abs() * picture_weights.clone();
            error.mean() / (real.abs().mean() + 1e-3)
        }))
    }
}

/// The mean of each picture's channels. A product with a row of weights is far quicker than a mean over an inner axis.
fn pooled(x: Tensor<4>) -> Tensor<4> {
    let [pictures, rows, columns, channels] = x.dims();
    let weights = Tensor::full([pictures, 1, 1, rows * columns], 1.0 / (rows * columns) as f32, &x.device());
    weights.matmul(x.reshape([pictures, 1, rows * columns, channels]))
}

fn mean(losses: impl Iterator<Item = Tensor<1>>) -> Tensor<1> {
    Tensor::cat(losses.collect(), 0).mean()
}
