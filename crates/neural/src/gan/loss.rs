//! The losses that both recipes are made of.

use crate::compute::values;
use burn::tensor::Tensor;

/// What a discriminator should score a real picture.
pub const REAL: f32 = 1.0;
/// What a discriminator should score a generated picture.
pub const FAKE: f32 = 0.0;

/// `mean |x − target|`.
pub fn l1(x: Tensor<4>, target: Tensor<4>) -> Tensor<1> {
    (x - target).abs().mean()
}

/// `mean (scores − target)²`, the adversarial loss of Mao et al. (2017). The target is [`REAL`] or [`FAKE`].
pub fn least_squares(scores: Tensor<4>, target: f32) -> Tensor<1> {
    (scores - target).square().mean()
}

/// A loss with its weight in the objective.
pub struct LossTerm {
    /// Its column in `losses.csv`, where a discriminator is called a critic.
    name: &'static str,
    weight: f32,
    loss: Tensor<1>,
}

impl LossTerm {
    pub fn new(name: &'static str, weight: f32, loss: Tensor<1>) -> LossTerm {
        LossTerm { name, weight, loss }
    }
}

/// What a term came to in one step, without its weight.
#[derive(Clone, Copy, Debug)]
pub struct LossValue {
    pub name: &'static str,
    pub value: f32,
}

/// What one side of the game minimises.
pub struct Objective {
    /// `Σ weight × loss`.
    pub total: Tensor<1>,
    pub losses: Vec<LossValue>,
}

impl Objective {
    pub fn sum_of<const N: usize>(terms: [LossTerm; N]) -> Objective {
        let mut losses = Vec::new();
        for term in &terms {
            losses.push(LossValue { name: term.name, value: values(term.loss.clone().without_autodiff())[0] });
        }
        let weighted = terms.into_iter().map(|term| term.loss * term.weight);
        let total = weighted.reduce(|sum, loss| sum + loss).expect("at least one term");
        Objective { total, losses }
    }
}
