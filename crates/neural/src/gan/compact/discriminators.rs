//! The compact recipe's two discriminators. Both are PatchGANs: they give a score for each patch of a picture.

use super::filters::{self, SHARPENED_CHANNELS};
use super::init::{LEAKY_SLOPE, LayerInit};
use crate::compute::Compute;
use crate::gan::loss::least_squares;
use crate::layers::{Layer, Spec};
use burn::tensor::Tensor;

/// The scene discriminator's maps of features. Each is half the size of the last, and all but the first are scored.
const FEATURE_LEVELS: usize = 4;
/// On the first weights of a layer that gives scores.
const SCORE_GAIN: f32 = 0.3;
/// Keeps the texture loss finite where the real features are all 0.
const FEATURE_SCALE_FLOOR: f64 = 1e-3;

/// The face discriminator's layers, to be run in turn on sketches.
pub fn face_discriminator_inits() -> Vec<LayerInit> {
    vec![
        LayerInit::new(Spec::conv("first", 3, 16, 4).stride(2).leaky_relu(LEAKY_SLOPE), 1.0),
        LayerInit::new(Spec::conv("second", 16, 32, 4).stride(2).leaky_relu(LEAKY_SLOPE), 1.0),
        LayerInit::new(Spec::conv("verdict", 32, 1, 1), SCORE_GAIN),
    ]
}

/// The part of the scene discriminator that does not learn. It scores patches of three sizes.
pub struct SceneDiscriminator {
    sharpening: Layer,
}

impl SceneDiscriminator {
    pub fn new(compute: &Compute) -> SceneDiscriminator {
        SceneDiscriminator { sharpening: filters::sharpening(compute) }
    }

    /// The layers that learn: those that make the features, and then those that score them.
    pub fn inits(width: usize) -> Vec<LayerInit> {
        let channels: [usize; FEATURE_LEVELS] = [width, 3 * width / 2, 3 * width, 4 * width];
        let first = Spec::conv("features.0", SHARPENED_CHANNELS, width, 3);
        let mut inits = vec![LayerInit::new(first.leaky_relu(LEAKY_SLOPE), 1.0)];
        for level in 1..FEATURE_LEVELS {
            let halving = Spec::conv(format!("features.{level}"), channels[level - 1], channels[level], 4).stride(2);
            inits.push(LayerInit::new(halving.leaky_relu(LEAKY_SLOPE), 1.0));
        }
        for (level, &inputs) in channels.iter().enumerate().skip(1) {
            inits.push(LayerInit::new(Spec::conv(format!("verdicts.{level}"), inputs, 1, 1), SCORE_GAIN));
        }
        inits
    }

    pub fn forward(&self, layers: &[Layer], folded_scenes: Tensor<4>) -> SceneScores {
        let (feature_layers, score_layers) = layers.split_at(FEATURE_LEVELS);

        let mut features = Vec::new();
        let mut x = self.sharpening.forward(folded_scenes);
        for layer in feature_layers {
            x = layer.forward(x);
            features.push(x.clone());
        }

        let scores = score_layers.iter().zip(&features[1..]).map(|(layer, x)| layer.forward(x.clone())).collect();
        SceneScores { scores, features }
    }
}

/// What the scene discriminator makes of a batch.
pub struct SceneScores {
    /// For each size of patch.
    scores: Vec<Tensor<4>>,
    /// For each level.
    features: Vec<Tensor<4>>,
}

impl SceneScores {
    /// The adversarial loss, as a mean over the sizes of patch.
    pub fn least_squares(&self, target: f32) -> Tensor<1> {
        mean_of(self.scores.iter().map(|scores| least_squares(scores.clone(), target)).collect())
    }

    /// Feature matching (Salimans et al. 2016) of each picture with its real partner. At each level it is
    /// `mean(weight × |f − r|) / mean |r|`, where `f` and `r` are the two pictures' features, averaged over the pixels.
    ///
    /// Being averages, they ask for the right kind and amount of texture, and not for each leaf in its place.
    pub fn texture_loss(&self, real: &SceneScores, picture_weights: Tensor<4>) -> Tensor<1> {
        let mut level_losses = Vec::new();
        for (fake_features, real_features) in self.features.iter().zip(&real.features) {
            let real_means = mean_over_pixels(real_features.clone().without_autodiff());
            let fake_means = mean_over_pixels(fake_features.clone());
            let errors = (fake_means - real_means.clone()).abs() * picture_weights.clone();
            level_losses.push(errors.mean() / (real_means.abs().mean() + FEATURE_SCALE_FLOOR));
        }
        mean_of(level_losses)
    }
}

/// For each picture and channel. A product with a row of weights is far quicker than a mean over an inner axis.
fn mean_over_pixels(x: Tensor<4>) -> Tensor<4> {
    let [pictures, rows, columns, channels] = x.dims();
    let pixels = rows * columns;
    let weights = Tensor::full([pictures, 1, 1, pixels], 1.0 / pixels as f32, &x.device());
    weights.matmul(x.reshape([pictures, 1, pixels, channels]))
}

fn mean_of(losses: Vec<Tensor<1>>) -> Tensor<1> {
    Tensor::cat(losses, 0).mean()
}
