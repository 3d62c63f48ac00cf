//! What the network saw in one picture, at all its sizes.

use super::cell::{log_sum_exp, probability};
use super::level::{Level, Peak};
use crate::detector::Bounds;
use pareido_stimuli::diet::FaceLayout;
use pareido_stimuli::field::Field;
use pareido_stimuli::vector::Vec2;
use std::collections::BTreeMap;

/// Two peaks whose boxes overlap by more than this are of one face.
const SAME_FACE_IOU: f32 = 0.3;
/// The heat map runs from cold to hot between these log odds.
const COLDEST: f32 = -5.0;
const HOTTEST: f32 = 1.5;

pub struct Sight {
    /// The picture's width and height.
    size_px: Vec2,
    levels: Vec<Level>,
    faceness: f64,
    /// The strongest first. There is always one.
    faces: Vec<SeenFace>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenFace {
    /// A prediction, from 0 to 1.
    pub score: f64,
    /// In the picture's pixels.
    pub layout: FaceLayout,
}

impl Sight {
    pub(super) fn new(size_px: Vec2, levels: Vec<Level>) -> Sight {
        let peaks: Vec<Peak> = levels.iter().enumerate().flat_map(|(index, level)| level.peaks(index)).collect();
        let faceness = score_of(&peaks);
        let mut faces = Vec::new();
        for peaks in grouped_by_face(peaks) {
            let layout = peaks[0].layout.stretched(size_px.x, size_px.y).within(size_px);
            faces.push(SeenFace { score: score_of(&peaks), layout });
        }
        faces.sort_by(|a, b| b.score.total_cmp(&a.score));
        Sight { size_px, levels, faceness, faces: without_parts(faces) }
    }

    /// A prediction, from 0 to 1, of how readily people see a face in the picture. No face in it scores higher.
    pub fn faceness(&self) -> f64 {
        self.faceness
    }

    /// The most face-like place, however little like one it is.
    pub fn strongest_face(&self) -> SeenFace {
        self.faces[0]
    }

    /// Those that score above `threshold`, strongest first.
    pub fn faces(&self, threshold: f64) -> Vec<SeenFace> {
        self.faces.iter().copied().take_while(|face| face.score > threshold).collect()
    }

    /// The raw output: by level from the finest, and then by row and column.
    pub fn cells(&self) -> Vec<SeenFace> {
        let mut cells = Vec::new();
        for level in &self.levels {
            for cell in 0..level.grid.log_odds.len() {
                let layout = level.layout(cell).stretched(self.size_px.x, self.size_px.y);
                cells.push(SeenFace { score: probability(level.evidence(cell)), layout });
            }
        }
        cells
    }

    /// How much each place is like the middle of a face, from 0 to 1, in a map of this size.
    pub fn heat(&self, width: usize, height: usize) -> Field {
        let heat_of = |log_odds: f32| ((log_odds - COLDEST) / (HOTTEST - COLDEST)).clamp(0.0, 1.0);
        let mut hottest = Field::filled(width, height, 0.0);
        for level in &self.levels {
            hottest = hottest.zip(&level.spread(heat_of, width, height), f32::max);
        }
        hottest
    }
}

/// From the sum, over levels, of the odds of the highest of these peaks at each.
fn score_of(peaks: &[Peak]) -> f64 {
    let mut highest: BTreeMap<usize, f32> = BTreeMap::new();
    for peak in peaks {
        let so_far = highest.entry(peak.level).or_insert(peak.log_odds);
        *so_far = so_far.max(peak.log_odds);
    }
    probability(log_sum_exp(highest.values().copied()))
}

/// Each peak joins the strongest that it overlaps, which comes first in its group.
fn grouped_by_face(mut peaks: Vec<Peak>) -> Vec<Vec<Peak>> {
    peaks.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    let mut groups: Vec<Vec<Peak>> = Vec::new();
    for peak in peaks {
        let bounds = Bounds::of(&peak.layout);
        match groups.iter_mut().find(|group| Bounds::of(&group[0].layout).iou(&bounds) > SAME_FACE_IOU) {
            Some(group) => group.push(peak),
            None => groups.push(vec![peak]),
        }
    }
    groups
}

/// Leaves out whatever has its centre in a stronger face, as two nostrils above a mouth do.
fn without_parts(strongest_first: Vec<SeenFace>) -> Vec<SeenFace> {
    let mut kept: Vec<SeenFace> = Vec::new();
    for face in strongest_first {
        let centre = face.layout.centre;
        let holds_it = |stronger: &SeenFace| {
            let [left, top, right, bottom] = stronger.layout.corners();
            (left..right).contains(&centre.x) && (top..bottom).contains(&centre.y)
        };
        if !kept.iter().any(holds_it) {
            kept.push(face);
        }
    }
    kept
}
