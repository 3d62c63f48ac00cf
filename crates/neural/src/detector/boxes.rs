//! Boxes, their overlap, and non-maximum suppression.

use pareido_core::geometry::Ellipse;
use pareido_stimuli::diet::FaceLayout;

/// Two detections that overlap by more than this are of one face.
const SUPPRESSION_IOU: f32 = 0.3;

/// An upright box, in fractions of the picture's width and height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub cx: f32,
    pub cy: f32,
    pub width: f32,
    pub height: f32,
}

impl Bounds {
    /// The box with an ellipse's centre and axes, in a picture of the given size.
    pub fn around(ellipse: &Ellipse, width_px: usize, height_px: usize) -> Bounds {
        let share_of_width = |px: f64| px as f32 / width_px as f32;
        let share_of_height = |px: f64| px as f32 / height_px as f32;
        Bounds {
            cx: share_of_width(ellipse.cx),
            cy: share_of_height(ellipse.cy),
            width: share_of_width(2.0 * ellipse.rx),
            height: share_of_height(2.0 * ellipse.ry),
        }
    }

    /// The box of a face whose layout is in fractions of the picture.
    pub(crate) fn of(face: &FaceLayout) -> Bounds {
        Bounds { cx: face.centre.x, cy: face.centre.y, width: face.width, height: face.height }
    }

    /// The ellipse inside the box, in a picture of the given size.
    pub fn ellipse(&self, width_px: usize, height_px: usize) -> Ellipse {
        let px_across = |share: f32| f64::from(share) * width_px as f64;
        let px_down = |share: f32| f64::from(share) * height_px as f64;
        Ellipse::upright(px_across(self.cx), px_down(self.cy), px_across(self.width / 2.0), px_down(self.height / 2.0))
    }

    /// `[left, top, right, bottom]`.
    pub fn corners(&self) -> [f32; 4] {
        let half_width = self.width / 2.0;
        let half_height = self.height / 2.0;
        [self.cx - half_width, self.cy - half_height, self.cx + half_width, self.cy + half_height]
    }

    /// The area of the intersection over that of the union.
    pub fn iou(&self, other: &Bounds) -> f32 {
        let [left, top, right, bottom] = self.corners();
        let [other_left, other_top, other_right, other_bottom] = other.corners();
        let shared_width = (right.min(other_right) - left.max(other_left)).max(0.0);
        let shared_height = (bottom.min(other_bottom) - top.max(other_top)).max(0.0);
        let intersection = shared_width * shared_height;
        let union = self.width * self.height + other.width * other.height - intersection;
        intersection / union.max(f32::MIN_POSITIVE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// Higher is surer, up to 1.
    pub score: f32,
    pub bounds: Bounds,
}

/// Non-maximum suppression: keeps the strongest of each overlapping group, strongest first.
pub fn suppress(mut candidates: Vec<Detection>) -> Vec<Detection> {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Detection> = Vec::new();
    for candidate in candidates {
        if kept.iter().all(|stronger| stronger.bounds.iou(&candidate.bounds) <= SUPPRESSION_IOU) {
            kept.push(candidate);
        }
    }
    kept
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    pub fn random_detections(seed: u64) -> Vec<Detection> {
        let mut rng = Seed(seed).rng();
        let mut draw = || rng.random_range(0.05..0.6);
        let mut detections = Vec::new();
        for _ in 0..60 {
            let score = draw();
            let bounds = Bounds { cx: draw(), cy: draw(), width: draw(), height: draw() };
            detections.push(Detection { score, bounds });
        }
        detections
    }

    #[test]
    fn a_box_is_dropped_exactly_when_a_stronger_kept_one_overlaps_it() {
        for seed in 0..20 {
            let all = random_detections(seed);
            let kept = suppress(all.clone());
            for one in all {
                let covered = kept.iter().any(|other| other.score > one.score && other.bounds.iou(&one.bounds) > 0.3);
                assert_eq!(kept.contains(&one), !covered);
            }
        }
    }

    #[test]
    fn half_overlapping_squares_share_a_third() {
        let square = Bounds { cx: 0.5, cy: 0.5, width: 0.2, height: 0.2 };
        assert!((square.iou(&Bounds { cx: 0.6, ..square }) - 1.0 / 3.0).abs() < 1e-6);
    }
}
