//! Boxes, the SSD's anchors, and non-maximum suppression (Liu et al. 2016, section 2).

use pareido_core::geometry::Ellipse;
use std::sync::LazyLock;

/// Every picture is stretched to this size.
pub const INPUT_WIDTH: usize = 320;
pub const INPUT_HEIGHT: usize = 240;

/// Columns and rows of each head's grid, and the sides of its square anchors in input pixels.
pub(super) const LEVELS: [(usize, usize, &[f32]); 4] =
    [(40, 30, &[10.0, 16.0, 24.0]), (20, 15, &[32.0, 48.0]), (10, 8, &[64.0, 96.0]), (5, 4, &[128.0, 192.0, 256.0])];
const CENTRE_VARIANCE: f32 = 0.1;
const SIZE_VARIANCE: f32 = 0.2;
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
    pub fn around(ellipse: &Ellipse, width: usize, height: usize) -> Bounds {
        let (across, down) = (|x: f64| x as f32 / width as f32, |y: f64| y as f32 / height as f32);
        Bounds {
            cx: across(ellipse.cx),
            cy: down(ellipse.cy),
            width: across(2.0 * ellipse.rx),
            height: down(2.0 * ellipse.ry),
        }
    }

    /// The ellipse inside the box, in a picture of the given size.
    pub fn ellipse(&self, width: usize, height: usize) -> Ellipse {
        let (across, down) = (|x: f32| f64::from(x) * width as f64, |y: f32| f64::from(y) * height as f64);
        Ellipse::upright(across(self.cx), down(self.cy), across(self.width / 2.0), down(self.height / 2.0))
    }

    /// `[x1, y1, x2, y2]`.
    pub fn corners(&self) -> [f32; 4] {
        let (dx, dy) = (self.width / 2.0, self.height / 2.0);
        [self.cx - dx, self.cy - dy, self.cx + dx, self.cy + dy]
    }

    /// Intersection over union.
    pub fn iou(&self, other: &Bounds) -> f32 {
        let (a, b) = (self.corners(), other.corners());
        let shared = (a[2].min(b[2]) - a[0].max(b[0])).max(0.0) * (a[3].min(b[3]) - a[1].max(b[1])).max(0.0);
        shared / (self.width * self.height + other.width * other.height - shared).max(f32::MIN_POSITIVE)
    }

    /// What the network should say, at this anchor, of `face`.
    pub(super) fn offsets_to(&self, face: &Bounds) -> [f32; 4] {
        [
            (face.cx - self.cx) / self.width / CENTRE_VARIANCE,
            (face.cy - self.cy) / self.height / CENTRE_VARIANCE,
            (face.width / self.width).ln() / SIZE_VARIANCE,
            (face.height / self.height).ln() / SIZE_VARIANCE,
        ]
    }

    /// The box that the network's `offsets` at this anchor stand for.
    pub(super) fn moved_by(&self, offsets: &[f32; 4]) -> Bounds {
        Bounds {
            cx: self.cx + offsets[0] * CENTRE_VARIANCE * self.width,
            cy: self.cy + offsets[1] * CENTRE_VARIANCE * self.height,
            width: self.width * (offsets[2] * SIZE_VARIANCE).exp(),
            height: self.height * (offsets[3] * SIZE_VARIANCE).exp(),
        }
    }
}

/// Ordered by level, row, column and size, as the heads' outputs are.
pub(super) static ANCHORS: LazyLock<Vec<Bounds>> = LazyLock::new(|| {
    let mut anchors = Vec::new();
    for (columns, rows, sides) in LEVELS {
        for cell in 0..rows * columns {
            anchors.extend(sides.iter().map(|side| Bounds {
                cx: ((cell % columns) as f32 + 0.5) / columns as f32,
                cy: ((cell / columns) as f32 + 0.5) / rows as f32,
                width: (side / INPUT_WIDTH as f32).min(1.0),
                height: (side / INPUT_HEIGHT as f32).min(1.0),
            }));
        }
    }
    anchors
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    pub score: f32,
    pub bounds: Bounds,
}

/// Keeps the strongest of each overlapping group, strongest first.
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
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    fn random_boxes(seed: u64) -> Vec<Detection> {
        let mut rng = Seed(seed).rng();
        let mut draw = || rng.random_range(0.05..0.6);
        (0..60)
            .map(|_| Detection {
                score: draw(),
                bounds: Bounds { cx: draw(), cy: draw(), width: draw(), height: draw() },
            })
            .collect()
    }

    #[test]
    fn offsets_lead_back_to_the_face_from_any_anchor() {
        assert_eq!(ANCHORS.len(), 4420);
        for (anchor, face) in ANCHORS.iter().step_by(75).zip(random_boxes(1)) {
            assert!(anchor.moved_by(&anchor.offsets_to(&face.bounds)).iou(&face.bounds) > 0.9999);
        }
    }

    #[test]
    fn a_box_is_dropped_exactly_when_a_stronger_kept_one_overlaps_it() {
        for seed in 0..20 {
            let (all, kept) = (random_boxes(seed), suppress(random_boxes(seed)));
            for one in all {
                let covered = kept.iter().any(|k| k.score > one.score && k.bounds.iou(&one.bounds) > 0.3);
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
