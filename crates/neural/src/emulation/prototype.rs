//! The `prototype` method. A person is the backbone's vector of each of their patterns in each view, and a threshold.
//! The backbone proposes where a pattern may lie, and the correlation of the exact fit there is held to the threshold.
//!
//! Replicates differ as a person does from day to day: each overlooks some views, now and then forgets a pattern, and
//! is more or less cautious. Nothing is trained, and one pass over a picture serves every replicate of everyone.

use super::alignment::{PatternFit, PatternTemplate};
use super::backbone::{Backbone, Cells, HEIGHT_PX, VECTOR_LENGTH};
use super::probes::look_at_pictures_of;
use super::replicates::{Findings, ReplicateDone, Replicates, Setup};
use crate::detector::{Bounds, Detection, suppress};
use crate::finder::FaceFinder;
use pareido_core::seed::Seed;
use pareido_kernels::{Best, Queries};
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{
    Augmentation, Insert, MAX_SCALE, ParticipantPatterns, Pattern, PatternView, unmarked_patterns,
};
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
    healthy: &'a FaceFinder,
    backbone: &'a Backbone,
    views: Vec<PatternView>,
    /// Pictures of nobody's patterns, on which thresholds are set.
    calibration: Vec<Cells>,
}

pub(super) struct Seen {
    faces: Vec<Detection>,
    cells: Cells,
}

/// How one replicate differs from the others.
struct Replicate {
    face_threshold: f32,
    pattern_threshold: f32,
    /// For each prototype, whether this replicate has it.
    kept: Vec<bool>,
}

/// Where one prototype, which is one view of one pattern, fits a picture.
struct PatternMatch {
    prototype: usize,
    detection: Detection,
}

impl<'a> Prototypes<'a> {
    pub fn new(setup: &Setup, healthy: &'a FaceFinder, backbone: &'a Backbone) -> Result<Prototypes<'a>, Error> {
        let seed = setup.seed.named("calibration");
        let unmarked = unmarked_patterns(CALIBRATION_PICTURES, seed.named("unmarked"));
        let inserts: Vec<_> = unmarked.iter().map(|piece| Some(Insert::Pattern(piece))).collect();
        let calibration = look_at_pictures_of(&inserts, &setup.maker, seed, |picture| backbone.cells(&picture))?;
        Ok(Prototypes { healthy, backbone, views: views(setup.maker.augmentation), calibration })
    }

    /// `by_chance` is the person's best score in each calibration picture, highest first.
    fn replicate(&self, patterns: usize, by_chance: &[f32], seed: Seed) -> Replicate {
        let mut rng = seed.rng();
        let face_threshold = rng.random_range(FACE_THRESHOLD);
        let false_alarm_rate = (FALSE_ALARMS_PER_PATTERN * patterns as f64).min(MAX_FALSE_ALARMS);
        let pattern_threshold = exceeded(by_chance, false_alarm_rate * rng.random_range(BOLDNESS));

        let remembered: Vec<bool> = (0..patterns).map(|_| rng.random_bool(PATTERN_KEPT)).collect();
        // With no rotation there are so few views that to overlook one is to forget the pattern.
        let view_kept = if self.views.len() < TURNS { 1.0 } else { VIEW_KEPT };
        let mut kept = Vec::new();
        for is_remembered in remembered {
            for _ in &self.views {
                kept.push(rng.random_bool(view_kept) && is_remembered);
            }
        }
        Replicate { face_threshold, pattern_threshold, kept }
    }
}

impl Replicate {
    /// Which of a picture's faces and matches it reports.
    fn find(&self, faces: &[Detection], matches: &[PatternMatch]) -> Vec<Detection> {
        let known = matches.iter().filter(|found| self.kept[found.prototype]).map(|found| &found.detection);
        let patterns = known.filter(|found| found.score > self.pattern_threshold);
        let faces = faces.iter().filter(|face| face.score > self.face_threshold);
        suppress(patterns.chain(faces).copied().collect())
    }
}

impl Replicates for Prototypes<'_> {
    type Seen = Seen;

    fn look(&self, picture: Picture) -> Seen {
        Seen { faces: self.healthy.faces(&picture, FACE_THRESHOLD.start), cells: self.backbone.cells(&picture) }
    }

    fn run(
        &self,
        person: Option<&ParticipantPatterns>,
        seeds: &[Seed],
        pictures: &[&Seen],
        tick: ReplicateDone,
    ) -> Result<Vec<Findings>, Error> {
        let patterns = person.map_or(&[][..], |person| &person.patterns);
        let search = Search::new(self.backbone, patterns, &self.views);
        let mut by_chance: Vec<f32> = self.calibration.par_iter().map(|cells| search.best_score(cells)).collect();
        by_chance.sort_by(|a, b| b.total_cmp(a));
        let matches: Vec<_> = pictures.par_iter().map(|seen| search.matches(&seen.cells)).collect();

        let replicates = seeds.par_iter().map(|&seed| {
            let replicate = self.replicate(patterns.len(), &by_chance, seed);
            let findings = pictures.iter().zip(&matches).map(|(seen, found)| replicate.find(&seen.faces, found));
            let findings: Findings = findings.collect();
            tick()?;
            Ok(findings)
        });
        replicates.collect()
    }
}

/// Every view that the augmentation allows: angles evenly round the circle, and sizes evenly on a log scale.
fn views(augmentation: Augmentation) -> Vec<PatternView> {
    let turns = if augmentation.rotate { TURNS } else { 1 };
    let scales = if augmentation.resize { SCALES } else { 1 };
    let sides = if augmentation.flip { &[false, true][..] } else { &[false] };
    let mut views = Vec::new();
    for &flipped in sides {
        for step in 0..scales {
            // The middle of one of `scales` equal parts of the exponents from −1 to 1.
            let scale = MAX_SCALE.powf((2 * step + 1) as f64 / scales as f64 - 1.0);
            for turn in 0..turns {
                views.push(PatternView { angle: TAU * turn as f64 / turns as f64, scale, flipped });
            }
        }
    }
    views
}

/// Looks for one person's patterns.
struct Search<'a> {
    views: &'a [PatternView],
    /// Every view of the first pattern, then of the second, and so on.
    prototypes: Queries,
    /// Each pattern as it was, and flipped.
    templates: Vec<[PatternTemplate; 2]>,
}

impl<'a> Search<'a> {
    fn new(backbone: &Backbone, patterns: &[Pattern], views: &'a [PatternView]) -> Search<'a> {
        let templates =
            patterns.iter().map(|pattern| [false, true].map(|flipped| PatternTemplate::new(pattern, flipped)));
        Search {
            views,
            prototypes: Queries::new(&backbone.prototypes(patterns, views), VECTOR_LENGTH),
            templates: templates.collect(),
        }
    }

    /// The prototypes that match best, each with the place and score of its exact fit.
    fn matches(&self, cells: &Cells) -> Vec<PatternMatch> {
        let mut proposals: Vec<(usize, Best)> = self.prototypes.best(&cells.vectors).into_iter().enumerate().collect();
        if proposals.len() > PROPOSALS {
            proposals.select_nth_unstable_by(PROPOSALS, |(_, a), (_, b)| b.score.total_cmp(&a.score));
            proposals.truncate(PROPOSALS);
        }
        let mut matches = Vec::with_capacity(proposals.len());
        for (prototype, best) in proposals {
            let pattern = prototype / self.views.len();
            let view = self.views[prototype % self.views.len()];
            let template = &self.templates[pattern][usize::from(view.flipped)];
            let PatternFit { correlation, outline } = template.fit(&cells.picture, cells.centre(best.row), view);
            let bounds = Bounds::around(&outline, cells.picture.width, HEIGHT_PX);
            matches.push(PatternMatch { prototype, detection: Detection { score: correlation, bounds } });
        }
        matches
    }

    fn best_score(&self, cells: &Cells) -> f32 {
        self.matches(cells).iter().map(|found| found.detection.score).fold(0.0, f32::max)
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
        let plain = PatternView { angle: 0.0, flipped: false, scale: 1.0 };
        assert_eq!(
            views(Augmentation { rotate: false, flip: true, resize: false }),
            [plain, PatternView { flipped: true, ..plain }]
        );
    }
}
