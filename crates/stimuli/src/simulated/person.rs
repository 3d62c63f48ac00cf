//! One simulated person: what they match against a picture, and how that becomes an answer.

use super::group::{CRITERION_SD, Group};
use super::search::{FaceTemplate, Match, Pyramid};
use crate::faces::{FaceModel, FaceView};
use crate::noise::Noise;
use crate::observer::{Answer, Pointing};
use pareido_core::geometry::{Ellipse, Mark};
use pareido_core::protocol::{Marking, Protocol};
use pareido_core::scoring::Response;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Trial-to-trial noise, against a spread of 1 between pictures.
const INTERNAL_NOISE_SD: f64 = 0.5;
/// Yaw and roll.
const TEMPLATE_POSES_DEG: [[f32; 2]; 4] = [[-8.0, -5.0], [-8.0, 5.0], [8.0, -5.0], [8.0, 5.0]];
const FACES_PER_TEMPLATE: usize = 6;
const TEMPLATE_SOURCE_PX: usize = 64;
const MOST_MARKS: usize = 3;
/// How far below the criterion a picture lies in which nothing at all matched.
const SURPLUS_OF_NOTHING: f64 = -3.0;

/// Standard deviations of the log of the response time: between people, and between one person's trials.
const LOG_RT_SD_OF_PEOPLE: f64 = 0.25;
const LOG_RT_SD_OF_TRIALS: f64 = 0.35;
/// What is added to the log of the response time when the evidence lies just at the criterion.
const LOG_RT_OF_DOUBT: f64 = 0.5;

pub struct SimulatedPerson {
    pub id: String,
    pub group: String,
    /// Each of their visits draws from a branch of it.
    pub(super) seed: Seed,
    /// In standard deviations of the evidence that chance gives.
    criterion: f64,
    lapse_rate: f64,
    median_rt_ms: f64,
    templates: Vec<FaceTemplate>,
    inverted_templates: Vec<FaceTemplate>,
}

/// What one person's templates find in one picture. It is the same at every visit.
pub struct Impression {
    /// The best first.
    matches: Vec<Match>,
    /// The best correlation of the templates upside down, which no face in the picture helps.
    by_chance: f64,
}

/// How well a person's templates match pictures of some kind by chance.
///
/// They learn it from how well their templates match upside down. So the same criterion serves for noise, scenes and
/// photographs, and the answer key is never consulted.
pub(super) struct Chance {
    mean: f64,
    sd: f64,
}

impl Chance {
    /// A short form says little about the spread, so a usual one counts as a few pictures more:
    /// sd² = (Σ(x − mean)² + k·usual²) / (n − 1 + k).
    pub fn of(impressions: &[&Impression]) -> Chance {
        const USUAL_SD: f64 = 0.04;
        const USUAL_PICTURES: f64 = 10.0;
        let count = impressions.len() as f64;
        let mean = impressions.iter().map(|one| one.by_chance).sum::<f64>() / count;
        let squares: f64 = impressions.iter().map(|one| (one.by_chance - mean).powi(2)).sum();
        let variance = (squares + USUAL_PICTURES * USUAL_SD.powi(2)) / (count - 1.0 + USUAL_PICTURES);
        Chance { mean, sd: variance.sqrt() }
    }
}

impl SimulatedPerson {
    /// Each template is the mean of a few faces that this person knows, bent by a quirk of their own.
    pub fn new(id: &str, group: &Group, seed: Seed) -> SimulatedPerson {
        let rng = &mut seed.rng();
        let criterion = group.mean_criterion() + CRITERION_SD * gaussian(rng);
        let median_rt_ms = group.median_rt_ms * (LOG_RT_SD_OF_PEOPLE * gaussian(rng)).exp();

        let quirk = FaceTemplate::of_middle(&Noise::default().field(TEMPLATE_SOURCE_PX, TEMPLATE_SOURCE_PX, rng));
        let known: Vec<_> = (0..FACES_PER_TEMPLATE).map(|face| FaceModel::built_in().draw(seed.at(face))).collect();
        let mut templates = Vec::new();
        for [yaw_deg, roll_deg] in TEMPLATE_POSES_DEG {
            let seen = known.iter().map(|head| {
                let view = FaceView { yaw_deg, roll_deg, ..FaceView::mild(rng) };
                FaceTemplate::of_face(&head.render(&view, TEMPLATE_SOURCE_PX))
            });
            templates.push(FaceTemplate::mean(seen).plus(&quirk, group.distortion));
        }

        SimulatedPerson {
            id: id.into(),
            group: group.name.clone(),
            seed,
            criterion,
            lapse_rate: group.lapse_rate,
            median_rt_ms,
            inverted_templates: templates.iter().map(FaceTemplate::inverted).collect(),
            templates,
        }
    }

    pub(super) fn impression(&self, pyramid: &Pyramid) -> Impression {
        let upside_down = pyramid.search(&self.inverted_templates, 1);
        Impression {
            matches: pyramid.search(&self.templates, MOST_MARKS),
            by_chance: upside_down.first().map_or(0.0, |found| f64::from(found.correlation)),
        }
    }

    /// Signal detection: a match is seen as a face when (z + noise) / √(1 + sd²) exceeds the criterion, where z is its
    /// correlation standardised by chance and sd is that of the internal noise. The excess is its surplus.
    pub(super) fn answer(
        &self,
        impression: &Impression,
        chance: &Chance,
        protocol: &Protocol,
        rng: &mut Rng,
    ) -> Answer {
        let internal_noise = INTERNAL_NOISE_SD * gaussian(rng);
        let looked_away = rng.random_bool(self.lapse_rate);
        let surplus = |found: &Match| {
            let z = (f64::from(found.correlation) - chance.mean) / chance.sd;
            (z + internal_noise) / INTERNAL_NOISE_SD.hypot(1.0) - self.criterion
        };
        let best = impression.matches.first().map_or(SURPLUS_OF_NOTHING, surplus);

        let log_slowing = LOG_RT_SD_OF_TRIALS * gaussian(rng) + LOG_RT_OF_DOUBT * (-best * best).exp();
        let rt_ms = (self.median_rt_ms * log_slowing.exp()).round();
        if protocol.time_limit_s.is_some_and(|limit| rt_ms > 1000.0 * limit) {
            return Answer { response: Response::Timeout, ..Answer::default() };
        }
        if best <= 0.0 || looked_away {
            return Answer { response: Response::No, rt_ms: Some(rt_ms), ..Answer::default() };
        }

        let seen = impression.matches.iter().filter(|found| surplus(found) > 0.0);
        let marks = match protocol.marking {
            Marking::None => Vec::new(),
            Marking::Points => seen.map(|found| Mark::Point(drawn_by_hand(found.region, rng).centre())).collect(),
            Marking::Ellipse => seen.take(1).map(|found| Mark::Ellipse(drawn_by_hand(found.region, rng))).collect(),
        };
        // From 0 at the criterion towards 1, with a little noise.
        let strength = (0.4 * best + 0.1 * gaussian(rng)).tanh().max(0.0);
        let rating =
            protocol.scale.map(|scale| (f64::from(scale.min) + strength * f64::from(scale.max - scale.min)).round());
        Answer { response: Response::Yes, marks: Pointing::Drawn(marks), rating, rt_ms: Some(rt_ms) }
    }
}

/// A little off centre, and generously.
fn drawn_by_hand(region: Ellipse, rng: &mut Rng) -> Ellipse {
    let [cx, cy] = [region.cx, region.cy].map(|place| (place + 0.05 * region.rx * gaussian(rng)).round());
    let [rx, ry] = [region.rx, region.ry].map(|radius| (radius * rng.random_range(1.05..1.25)).round());
    Ellipse::upright(cx, cy, rx, ry)
}

fn gaussian(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}
