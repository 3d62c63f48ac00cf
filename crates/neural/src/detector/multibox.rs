//! The multibox loss with hard negative mining (Liu et al. 2016, Eq. 1 to 3), and its gradient.
//!
//! Most of our pictures hold no face, and the paper's rule would learn nothing from them; so every picture gives at
//! least a few negatives. Anchors match at IoU 0.35, as for the published weights, where the paper has 0.5.

use super::boxes::{ANCHORS, Bounds};
use super::network::Prediction;
use rayon::prelude::*;

const MATCH_IOU: f32 = 0.35;
const NEGATIVES_PER_POSITIVE: usize = 3;
const MIN_NEGATIVES: usize = 12;

/// The loss of a batch, and its gradient for each picture. It touches so few anchors that it is worked out by hand.
pub fn loss(predictions: &[Prediction], faces: &[&[Bounds]]) -> (f32, Vec<Prediction>) {
    let matches: Vec<_> = faces.par_iter().map(|faces| matched(faces)).collect();
    let share = 1.0 / matches.iter().flatten().flatten().count().max(predictions.len()) as f32;
    let one = |(prediction, matches): (&Prediction, &Vec<_>)| picture_loss(prediction, matches, share);
    let (losses, gradients): (Vec<f32>, _) = predictions.par_iter().zip(&matches).map(one).unzip();
    (losses.iter().sum(), gradients)
}

fn picture_loss(prediction: &Prediction, matches: &[Option<Bounds>], share: f32) -> (f32, Prediction) {
    let (positives, mut negatives): (Vec<usize>, Vec<usize>) = (0..ANCHORS.len()).partition(|&a| matches[a].is_some());
    let wanted = (NEGATIVES_PER_POSITIVE * positives.len()).max(MIN_NEGATIVES);
    if wanted < negatives.len() {
        negatives.select_nth_unstable_by(wanted, |&a, &b| prediction.margin(b).total_cmp(&prediction.margin(a)));
        negatives.truncate(wanted);
    }
    let mut gradient = Prediction { logits: vec![[0.0; 2]; ANCHORS.len()], offsets: vec![[0.0; 4]; ANCHORS.len()] };
    let mut total = 0.0;
    for anchor in positives.into_iter().chain(negatives) {
        // Cross-entropy over two classes is the softplus of the margin toward the wrong one.
        let sign = if matches[anchor].is_some() { -1.0 } else { 1.0 };
        let wrong = sign * prediction.margin(anchor);
        total += wrong.max(0.0) + (-wrong.abs()).exp().ln_1p();
        let slope = share * sign / (1.0 + (-wrong).exp());
        gradient.logits[anchor] = [-slope, slope];
        let Some(face) = matches[anchor] else { continue };
        for (part, target) in ANCHORS[anchor].offsets_to(&face).into_iter().enumerate() {
            let error = prediction.offsets[anchor][part] - target;
            total += if error.abs() < 1.0 { 0.5 * error * error } else { error.abs() - 0.5 };
            gradient.offsets[anchor][part] = share * error.clamp(-1.0, 1.0);
        }
    }
    (share * total, gradient)
}

/// For each anchor, the face that it should find. Every face gets its best anchor, however poor the overlap.
fn matched(faces: &[Bounds]) -> Vec<Option<Bounds>> {
    let (mut matches, mut overlaps) = (vec![None; ANCHORS.len()], vec![MATCH_IOU; ANCHORS.len()]);
    for face in faces {
        let mut best = (0, 0.0);
        for (anchor, overlap) in ANCHORS.iter().map(|anchor| anchor.iou(face)).enumerate() {
            if overlap >= overlaps[anchor] {
                (matches[anchor], overlaps[anchor]) = (Some(*face), overlap);
            }
            if overlap > best.1 {
                best = (anchor, overlap);
            }
        }
        (matches[best.0], overlaps[best.0]) = (Some(*face), f32::INFINITY);
    }
    matches
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    const FACE: Bounds = Bounds { cx: 0.4, cy: 0.5, width: 0.2, height: 0.33 };

    fn random_prediction() -> Prediction {
        let mut rng = Seed(1).rng();
        let mut draw = || rng.random_range(-2.0..2.0);
        let logits = ANCHORS.iter().map(|_| [draw(), draw()]).collect();
        Prediction { logits, offsets: ANCHORS.iter().map(|_| [draw(), draw(), draw(), draw()]).collect() }
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let of = |prediction: &Prediction| loss(std::slice::from_ref(prediction), &[&[FACE]]);
        let prediction = random_prediction();
        let gradient = of(&prediction).1.remove(0);
        let hardest = (0..ANCHORS.len()).max_by(|&a, &b| prediction.margin(a).total_cmp(&prediction.margin(b)));
        let positive = matched(&[FACE]).iter().position(Option::is_some);
        for anchor in [hardest.unwrap(), positive.unwrap()] {
            let slope = |nudge: fn(&mut Prediction, usize, f32)| {
                let [above, below] = [0.01, -0.01].map(|by| {
                    let mut nudged = prediction.clone();
                    nudge(&mut nudged, anchor, by);
                    of(&nudged).0
                });
                (above - below) / 0.02
            };
            assert!(gradient.logits[anchor][1].abs() > 0.005);
            assert!((slope(|p, a, by| p.logits[a][1] += by) - gradient.logits[anchor][1]).abs() < 1e-3);
            assert!((slope(|p, a, by| p.offsets[a][2] += by) - gradient.offsets[anchor][2]).abs() < 1e-3);
        }
    }

    #[test]
    fn a_picture_with_no_face_teaches_through_its_hardest_negatives() {
        let prediction = random_prediction();
        let gradient = loss(std::slice::from_ref(&prediction), &[&[]]).1.remove(0);
        let (mined, rest): (Vec<usize>, Vec<usize>) = (0..ANCHORS.len()).partition(|&a| gradient.logits[a][1] > 0.0);
        assert_eq!(mined.len(), MIN_NEGATIVES);
        assert!(mined.iter().all(|&a| rest.iter().all(|&b| prediction.margin(a) >= prediction.margin(b))));
    }

    #[test]
    fn a_face_too_small_for_any_anchor_still_gets_one() {
        assert_eq!(matched(&[Bounds { width: 0.005, height: 0.005, ..FACE }]).iter().flatten().count(), 1);
    }
}
