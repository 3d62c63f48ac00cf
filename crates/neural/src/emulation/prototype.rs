//! The `prototype` method. A person is the backbone's vector of each of their patterns in each view, and a threshold.
//! The backbone proposes where a pattern may lie, and the correlation of the exact fit there is held to the threshold.
//!
//! Replicates differ as a person does from day to day: each overlooks some views, now and then forgets a pattern, and
//! is more or less cautious. Nothing is trained, and one pass over a picture serves every replicate of everyone.

use super::alignment::{Fit, Template};
use super::backbone::{Backbone, Cells, HEIGHT_PX, VECTOR};
use super::{Emulator, Findings, Replicates, fidelity};
use crate::detector::{Bounds, Detection, Detector, suppress};
use pareido_core::seed::Seed;
use pareido_kernels::{Best, Queries};
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{Augmentation, Content, MAX_SCALE, Maker, Marker, Pattern, View};
use pareido_stimuli::picture::Picture;
use rand::RngExt;
use rayon::prelude::*;
use std::f64::consts::TAU;
use std::ops::Range;

/// The angles and sizes at which a pattern is kept. The backbone is trained to bridge the gaps.
pub(super) const TURNS: usize = 24;
pub(super) const SCALES: usize = 2;
/// The matches in a picture that are checked by alignment.
const PROPOSALS: usize = 12;
const VIEW_KEPT: f64 = 0.9;
const PATTERN_KEPT: f64 = 0.98;
/// The share of pictures of other noise in which a pattern is found all the same. So someone who had more illusions
/// has more on fresh noise too, as a detector that is fine-tuned on more patterns does.
const FALSE_ALARMS_PER_PATTERN: f64 = 0.004;
const MAX_FALSE_ALARMS: f64 = 0.032;
/// The factor on that share from one replicate to another.
const BOLDNESS: Range<f64> = 0.5..1.5;
/// The healthy detector's score above which a replicate reports a face.
const FACE_THRESHOLD: Range<f32> = 0.4..0.6;
const CALIBRATION_PICTURES: usize = 400;

pub(super) struct Prototypes<'a> {
    healthy: &'a Detector,
    backbone: &'a Backbone,
    views: Vec<View>,
    /// Pictures of nobody's patterns, on which thresholds are set.
    calibration: Vec<Cells>,
}

pub(super) struct Seen {
    faces: Vec<Detection>,
    cells: Cells,
}

impl<'a> Prototypes<'a> {
    pub fn new(emulator: &'a Emulator, backbone: &'a Backbone) -> Result<Prototypes<'a>, Error> {
        let seed = emulator.seed.named("calibration");
        let unmarked = Maker::unmarked(CALIBRATION_PICTURES, seed.named("unmarked"));
        let contents: Vec<_> = unmarked.iter().map(|piece| Some(Content::Pattern(piece))).collect();
        let calibration = fidelity::seen(emulator.maker, &contents, seed, |picture| backbone.cells(&picture))?;
        Ok(Prototypes { healthy: &emulator.healthy, backbone, views: views(emulator.maker.augmentation), calibration })
    }
}

impl Replicates for Prototypes<'_> {
    type Seen = Seen;

    fn look(&self, picture: Picture) -> Seen {
        Seen { faces: self.healthy.faces(&picture, FACE_THRESHOLD.start), cells: self.backbone.cells(&picture) }
    }

    fn run(
        &self,
        person: Option<&Marker>,
        seeds: &[Seed],
        pictures: &[&Seen],
        tick: &(dyn Fn() -> Result<(), pareido_core::Cancelled> + Sync),
    ) -> Result<Vec<Findings>, Error> {
        let patterns = person.map_or(&[][..], |person| &person.patterns);
        let search = Search::new(self.backbone, patterns, &self.views);
        let strongest = |cells| search.matches(cells).iter().map(|(_, found)| found.score).fold(0.0, f32::max);
        let mut by_chance: Vec<f32> = self.calibration.par_iter().map(strongest).collect();
        by_chance.sort_by(|a, b| b.total_cmp(a));
        let false_alarms = (FALSE_ALARMS_PER_PATTERN * patterns.len() as f64).min(MAX_FALSE_ALARMS);
        let matches: Vec<_> = pictures.par_iter().map(|seen| search.matches(&seen.cells)).collect();

        let replicate = |seed: &Seed| {
            let mut rng = seed.rng();
            let face_threshold = rng.random_range(FACE_THRESHOLD);
            let threshold = exceeded(&by_chance, false_alarms * rng.random_range(BOLDNESS));
            let remembered: Vec<bool> = patterns.iter().map(|_| rng.random_bool(PATTERN_KEPT)).collect();
            // With no rotation there are so few views that to overlook one is to forget the pattern.
            let view_kept = if self.views.len() < TURNS { 1.0 } else { VIEW_KEPT };
            let kept: Vec<bool> = (0..patterns.len() * self.views.len())
                .map(|prototype| rng.random_bool(view_kept) && remembered[prototype / self.views.len()])
                .collect();
            let find = |(seen, matches): (&&Seen, &Vec<(usize, Detection)>)| {
                let patterns = matches.iter().filter(|(prototype, found)| kept[*prototype] && found.score > threshold);
                let faces = seen.faces.iter().filter(|face| face.score > face_threshold);
                suppress(patterns.map(|(_, found)| found).chain(faces).copied().collect())
            };
            let findings = pictures.iter().zip(&matches).map(find).collect();
            tick()?;
            Ok(findings)
        };
        seeds.par_iter().map(replicate).collect()
    }
}

fn views(augmentation: Augmentation) -> Vec<View> {
    let steps = |allowed: bool, count: usize| if allowed { count } else { 1 };
    let (turns, scales) = (steps(augmentation.rotate, TURNS), steps(augmentation.resize, SCALES));
    let view = |index: usize| View {
        angle: TAU * (index % turns) as f64 / turns as f64,
        scale: MAX_SCALE.powf((2 * (index / turns % scales) + 1) as f64 / scales as f64 - 1.0),
        flipped: index >= turns * scales,
    };
    (0..turns * scales * steps(augmentation.flip, 2)).map(view).collect()
}

/// Looks for one person's patterns.
struct Search<'a> {
    views: &'a [View],
    prototypes: Queries,
    /// Each pattern as it was, and flipped.
    templates: Vec<[Template; 2]>,
}

impl<'a> Search<'a> {
    fn new(backbone: &Backbone, patterns: &[Pattern], views: &'a [View]) -> Search<'a> {
        let templates = patterns.iter().map(|pattern| [false, true].map(|flipped| Template::new(pattern, flipped)));
        Search {
            views,
            prototypes: Queries::new(&backbone.prototypes(patterns, views), VECTOR),
            templates: templates.collect(),
        }
    }

    /// The prototypes that match best, each with the place and score of its exact fit.
    fn matches(&self, cells: &Cells) -> Vec<(usize, Detection)> {
        let mut proposals: Vec<_> = self.prototypes.best(&cells.vectors).into_iter().enumerate().collect();
        if proposals.len() > PROPOSALS {
            proposals.select_nth_unstable_by(PROPOSALS, |(_, a), (_, b)| b.score.total_cmp(&a.score));
            proposals.truncate(PROPOSALS);
        }
        let check = |(prototype, best): (usize, Best)| {
            let (pattern, view) = (prototype / self.views.len(), self.views[prototype % self.views.len()]);
            let template = &self.templates[pattern][usize::from(view.flipped)];
            let Fit { correlation, outline } = template.fit(&cells.picture, cells.centre(best.row), view);
            (
                prototype,
                Detection { score: correlation, bounds: Bounds::around(&outline, cells.picture.width, HEIGHT_PX) },
            )
        };
        proposals.into_iter().map(check).collect()
    }
}

/// The score that a fresh draw passes this often: it passes the kth highest of n draws k times in n + 1.
fn exceeded(highest_first: &[f32], share: f64) -> f32 {
    let rank = (share * (highest_first.len() + 1) as f64).round() as usize;
    highest_first[rank.max(1) - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_is_passed_as_often_as_asked() {
        // A uniform draw passes a threshold t with chance 1 − t.
        let chance = |seed| {
            let mut draws: Vec<f32> = Seed(seed).rng().random_iter().take(CALIBRATION_PICTURES).collect();
            draws.sort_by(|a, b| b.total_cmp(a));
            1.0 - exceeded(&draws, 0.02)
        };
        assert!(((0..1000).map(chance).sum::<f32>() / 1000.0 - 0.02).abs() < 0.001);
    }

    #[test]
    fn only_the_allowed_views_are_kept() {
        assert_eq!(views(Augmentation::default()).len(), TURNS * SCALES * 2);
        let plain = View { angle: 0.0, flipped: false, scale: 1.0 };
        assert_eq!(
            views(Augmentation { rotate: false, flip: true, resize: false }),
            [plain, View { flipped: true, ..plain }]
        );
    }
}
