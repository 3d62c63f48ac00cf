//! The multibox loss with hard negative mining (Liu et al. 2016, Eq. 1 to 3), and its gradient.
//!
//! An anchor that is matched to a face is a positive, and any other is a negative. The loss is
//! `(confidence loss + localisation loss) / N`, where `N` counts the batch's positives.
//!
//! Most of our pictures hold no face, and the paper's rule would learn nothing from them. So every picture gives at
//! least a few negatives, and `N` is at least the number of pictures. Anchors match at IoU 0.35, as for the published
//! weights, where the paper has 0.5.

use super::anchors::{ANCHORS, encode_offsets};
use super::boxes::Bounds;
use super::network::Prediction;
use rayon::prelude::*;

const MATCH_IOU: f32 = 0.35;
const NEGATIVES_PER_POSITIVE: usize = 3;
const MIN_NEGATIVES: usize = 12;

/// For each anchor, the face that it should find.
type AnchorMatches = Vec<Option<Bounds>>;

/// The loss of a batch, and its gradient for each picture. It touches so few anchors that it is worked out by hand.
pub fn loss(predictions: &[Prediction], faces: &[&[Bounds]]) -> (f32, Vec<Prediction>) {
    let matches: Vec<AnchorMatches> = faces.par_iter().map(|faces| match_anchors(faces)).collect();
    let positives: usize = matches.iter().map(|matches| matches.iter().flatten().count()).sum();
    let scale = 1.0 / positives.max(predictions.len()) as f32;

    let pictures = predictions.par_iter().zip(&matches);
    let (losses, gradients): (Vec<f32>, Vec<Prediction>) =
        pictures.map(|(prediction, matches)| picture_loss(prediction, matches, scale)).unzip();
    (losses.iter().sum(), gradients)
}

/// One picture's loss and gradient, both multiplied by `scale`.
fn picture_loss(prediction: &Prediction, matches: &[Option<Bounds>], scale: f32) -> (f32, Prediction) {
    let mut total = 0.0;
    let mut gradient = Prediction::zeros();
    for anchor in anchors_to_learn_from(prediction, matches) {
        // Confidence (Eq. 3). Over two classes, the cross-entropy is softplus(z), where z is the log odds of the wrong
        // class. Its derivative is 1 / (1 + exp(−z)).
        let sign = if matches[anchor].is_some() { -1.0 } else { 1.0 };
        let wrong_log_odds = sign * prediction.log_odds(anchor);
        total += softplus(wrong_log_odds);
        let of_face_logit = scale * sign / (1.0 + (-wrong_log_odds).exp());
        gradient.logits[anchor] = [-of_face_logit, of_face_logit];

        // Localisation (Eq. 2). The derivative of smooth L1 is the error, clamped to ±1.
        let Some(face) = matches[anchor] else { continue };
        for (offset, target) in encode_offsets(&ANCHORS[anchor], &face).into_iter().enumerate() {
            let error = prediction.offsets[anchor][offset] - target;
            total += smooth_l1(error);
            gradient.offsets[anchor][offset] = scale * error.clamp(-1.0, 1.0);
        }
    }
    (scale * total, gradient)
}

/// `ln(1 + exp(z))`, in a form that cannot overflow.
fn softplus(z: f32) -> f32 {
    z.max(0.0) + (-z.abs()).exp().ln_1p()
}

fn smooth_l1(error: f32) -> f32 {
    if error.abs() < 1.0 { 0.5 * error * error } else { error.abs() - 0.5 }
}

/// Every positive, and then the hard negatives: those that the network most takes for faces.
fn anchors_to_learn_from(prediction: &Prediction, matches: &[Option<Bounds>]) -> impl Iterator<Item = usize> {
    let (positives, mut negatives): (Vec<usize>, Vec<usize>) =
        (0..ANCHORS.len()).partition(|&anchor| matches[anchor].is_some());
    let wanted = (NEGATIVES_PER_POSITIVE * positives.len()).max(MIN_NEGATIVES);
    if wanted < negatives.len() {
        negatives.select_nth_unstable_by(wanted, |&a, &b| prediction.log_odds(b).total_cmp(&prediction.log_odds(a)));
        negatives.truncate(wanted);
    }
    positives.into_iter().chain(negatives)
}

/// An anchor takes the face that it overlaps most, if that is by [`MATCH_IOU`] or more. Every face also gets its best
/// anchor, however poor the overlap.
fn match_anchors(faces: &[Bounds]) -> AnchorMatches {
    let mut matches = vec![None; ANCHORS.len()];
    let mut iou_to_beat = vec![MATCH_IOU; ANCHORS.len()];
    for face in faces {
        let mut best_anchor = 0;
        let mut best_iou = 0.0;
        for (anchor, bounds) in ANCHORS.iter().enumerate() {
            let iou = bounds.iou(face);
            if iou >= iou_to_beat[anchor] {
                matches[anchor] = Some(*face);
                iou_to_beat[anchor] = iou;
            }
            if iou > best_iou {
                best_anchor = anchor;
                best_iou = iou;
            }
        }
        // A later face takes this anchor only if it is that face's best too.
        matches[best_anchor] = Some(*face);
        iou_to_beat[best_anchor] = f32::INFINITY;
    }
    matches
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    const FACE: Bounds = Bounds { cx: 0.4, cy: 0.5, width: 0.2, height: 0.33 };
    const FACE_LOGIT: usize = 1;
    const WIDTH_OFFSET: usize = 2;

    fn random_prediction() -> Prediction {
        let mut rng = Seed(1).rng();
        let mut draw = || rng.random_range(-2.0..2.0);
        let logits = ANCHORS.iter().map(|_| [draw(), draw()]).collect();
        let offsets = ANCHORS.iter().map(|_| [draw(), draw(), draw(), draw()]).collect();
        Prediction { logits, offsets }
    }

    fn loss_of_one(prediction: &Prediction, faces: &[Bounds]) -> (f32, Prediction) {
        let (value, mut gradients) = loss(std::slice::from_ref(prediction), &[faces]);
        (value, gradients.remove(0))
    }

    /// The slope of the loss along whatever `nudge` changes.
    fn central_difference(prediction: &Prediction, nudge: impl Fn(&mut Prediction, f32)) -> f32 {
        let loss_after = |by: f32| {
            let mut nudged = prediction.clone();
            nudge(&mut nudged, by);
            let (value, _) = loss_of_one(&nudged, &[FACE]);
            value
        };
        (loss_after(0.01) - loss_after(-0.01)) / 0.02
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let prediction = random_prediction();
        let (_, gradient) = loss_of_one(&prediction, &[FACE]);
        let hardest = (0..ANCHORS.len()).max_by(|&a, &b| prediction.log_odds(a).total_cmp(&prediction.log_odds(b)));
        let positive = match_anchors(&[FACE]).iter().position(Option::is_some);
        for anchor in [hardest.unwrap(), positive.unwrap()] {
            let of_logit = central_difference(&prediction, |nudged, by| nudged.logits[anchor][FACE_LOGIT] += by);
            let of_offset = central_difference(&prediction, |nudged, by| nudged.offsets[anchor][WIDTH_OFFSET] += by);
            assert!(gradient.logits[anchor][FACE_LOGIT].abs() > 0.005);
            assert!((of_logit - gradient.logits[anchor][FACE_LOGIT]).abs() < 1e-3);
            assert!((of_offset - gradient.offsets[anchor][WIDTH_OFFSET]).abs() < 1e-3);
        }
    }

    #[test]
    fn a_picture_with_no_face_teaches_through_its_hardest_negatives() {
        let prediction = random_prediction();
        let (_, gradient) = loss_of_one(&prediction, &[]);
        let (mined, rest): (Vec<usize>, Vec<usize>) =
            (0..ANCHORS.len()).partition(|&anchor| gradient.logits[anchor][FACE_LOGIT] > 0.0);
        assert_eq!(mined.len(), MIN_NEGATIVES);
        for anchor in mined {
            assert!(rest.iter().all(|&other| prediction.log_odds(anchor) >= prediction.log_odds(other)));
        }
    }

    #[test]
    fn a_face_too_small_for_any_anchor_still_gets_one() {
        let tiny_face = Bounds { width: 0.005, height: 0.005, ..FACE };
        assert_eq!(match_anchors(&[tiny_face]).iter().flatten().count(), 1);
    }
}
