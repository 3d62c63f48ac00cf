//! Simulated people, who look at a picture with templates and a criterion of their own and mark what they see.
//!
//! They know nothing of a picture but its pixels, and share no code or weights with the detector. They are a way to
//! exercise the method, not a model of disease: each group is defined only by how often its members err.

mod search;

use crate::Error;
use crate::faces::{FaceModel, View};
use crate::form::Form;
use crate::noise::Noise;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::manifest::Item;
use pareido_core::protocol::{Marking, Protocol};
use pareido_core::scoring::Response;
use pareido_core::seed::{Rng, Seed};
use pareido_core::{Progress, ticker};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use search::{Match, Sight, Template};
use statrs::distribution::{ContinuousCDF, Normal};

/// The published rates are for a 20-item form, of which this many are noise.
const PUBLISHED_NOISE_ITEMS: i32 = 13;
/// How much criteria differ within a group, in standard deviations of the evidence.
const CRITERION_SD: f64 = 0.8;
/// Trial-to-trial noise, against a spread of 1 between pictures.
const INTERNAL_NOISE_SD: f64 = 0.5;
/// Yaw and roll.
const TEMPLATE_POSES_DEG: [[f32; 2]; 4] = [[-8.0, -5.0], [-8.0, 5.0], [8.0, -5.0], [8.0, 5.0]];
const FACES_PER_TEMPLATE: usize = 6;
const MOST_MARKS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub name: &'static str,
    /// The share who report at least one illusion on a 20-item form (PMID 36511519).
    pub with_illusion: f64,
    /// How much of a piece of noise, peculiar to the person, is mixed into their templates.
    distortion: f32,
    /// The share of trials on which they look away, and so say no.
    lapse_rate: f64,
    median_rt_ms: f64,
}

pub const GROUPS: [Group; 3] = [
    Group { name: "control", with_illusion: 0.12, distortion: 0.15, lapse_rate: 0.01, median_rt_ms: 2500.0 },
    Group { name: "AD", with_illusion: 0.26, distortion: 0.3, lapse_rate: 0.05, median_rt_ms: 4500.0 },
    Group { name: "DLB", with_illusion: 0.61, distortion: 0.45, lapse_rate: 0.05, median_rt_ms: 6000.0 },
];

impl Group {
    /// The mean criterion at which signal detection theory gives the published rate, by bisection.
    fn mean_criterion(&self) -> f64 {
        let normal = Normal::standard();
        let people: Vec<f64> =
            (0..100).map(|k| CRITERION_SD * normal.inverse_cdf((f64::from(k) + 0.5) / 100.0)).collect();
        let (mut low, mut high) = (0.0, 6.0);
        for _ in 0..20 {
            let mean = (low + high) / 2.0;
            let free = people.iter().map(|own| normal.cdf(mean + own).powi(PUBLISHED_NOISE_ITEMS)).sum::<f64>() / 100.0;
            *(if 1.0 - free > self.with_illusion { &mut low } else { &mut high }) = mean;
        }
        low
    }
}

pub struct Observer {
    pub group: Group,
    /// In standard deviations of the evidence that chance gives.
    pub criterion: f64,
    median_rt_ms: f64,
    templates: Vec<Template>,
}

/// What one observer's templates find in each item of a form. It is the same at every visit.
pub struct Impressions {
    matches: Vec<Vec<Match>>,
    chance_mean: f64,
    chance_sd: f64,
}

pub struct Answer {
    pub response: Response,
    pub marks: Vec<Mark>,
    pub rating: Option<f64>,
    pub rt_ms: Option<f64>,
}

impl Observer {
    /// Each template is the mean of a few faces that this person knows, bent by a quirk of their own.
    pub fn new(group: Group, seed: Seed) -> Observer {
        let rng = &mut seed.rng();
        let criterion = group.mean_criterion() + CRITERION_SD * gaussian(rng);
        let median_rt_ms = group.median_rt_ms * (0.25 * gaussian(rng)).exp();
        let quirk = Template::of_middle(&Noise::default().field(64, 64, rng));
        let known: Vec<_> = (0..FACES_PER_TEMPLATE).map(|face| FaceModel::built_in().draw(seed.at(face))).collect();
        let template = |[yaw_deg, roll_deg]: [f32; 2]| {
            let seen = known
                .iter()
                .map(|head| Template::of_face(&head.render(&View { yaw_deg, roll_deg, ..View::mild(rng) }, 64)));
            Template::mean(seen).plus(&quirk, group.distortion)
        };
        Observer { group, criterion, median_rt_ms, templates: TEMPLATE_POSES_DEG.map(template).into() }
    }

    /// To item number `item` of those that `impressions` came from.
    pub fn answer(&self, impressions: &Impressions, item: usize, protocol: &Protocol, rng: &mut Rng) -> Answer {
        let (jitter, looked) = (INTERNAL_NOISE_SD * gaussian(rng), !rng.random_bool(self.group.lapse_rate));
        let surplus = |found: &Match| {
            let evidence = (f64::from(found.correlation) - impressions.chance_mean) / impressions.chance_sd;
            (evidence + jitter) / INTERNAL_NOISE_SD.hypot(1.0) - self.criterion
        };
        let best = impressions.matches[item].first().map_or(-3.0, surplus);
        // Doubt takes time.
        let rt_ms = (self.median_rt_ms * (0.35 * gaussian(rng) + 0.5 * (-best * best).exp()).exp()).round();
        if protocol.time_limit_s.is_some_and(|limit| rt_ms > 1000.0 * limit) {
            return Answer { response: Response::Timeout, marks: Vec::new(), rating: None, rt_ms: None };
        }
        if best <= 0.0 || !looked {
            return Answer { response: Response::No, marks: Vec::new(), rating: None, rt_ms: Some(rt_ms) };
        }
        let seen = impressions.matches[item].iter().filter(|found| surplus(found) > 0.0);
        let marks = match protocol.marking {
            Marking::None => Vec::new(),
            Marking::Points => seen.map(|found| Mark::Point(shaken(found.region, rng).centre())).collect(),
            Marking::Ellipse => seen.take(1).map(|found| Mark::Ellipse(shaken(found.region, rng))).collect(),
        };
        let strength = (0.4 * best + 0.1 * gaussian(rng)).tanh().max(0.0);
        let rating =
            protocol.scale.map(|scale| (f64::from(scale.min) + strength * f64::from(scale.max - scale.min)).round());
        Answer { response: Response::Yes, marks, rating, rt_ms: Some(rt_ms) }
    }
}

/// Shows the items to the observers, and returns the impressions of each.
///
/// An observer learns what chance looks like in this kind of picture from how well their templates match upside down.
/// So the same criterion serves for noise, scenes and photographs, and the answer key is never consulted.
pub fn show(
    form: &Form,
    items: &[&Item],
    observers: &[Observer],
    progress: Progress,
) -> Result<Vec<Impressions>, Error> {
    let inverted: Vec<Vec<Template>> =
        observers.iter().map(|one| one.templates.iter().map(Template::inverted).collect()).collect();
    let tick = ticker(progress, items.len());
    let look = |item: &&Item| {
        let sight = Sight::of(&form.picture(item)?);
        let by_one = |(observer, inverted): (&Observer, &Vec<Template>)| {
            let chance = sight.search(inverted, 1).first().map_or(0.0, |found| f64::from(found.correlation));
            (sight.search(&observer.templates, MOST_MARKS), chance)
        };
        let looks: Vec<_> = observers.iter().zip(&inverted).map(by_one).collect();
        tick()?;
        Ok(looks)
    };
    let mut by_item: Vec<Vec<(Vec<Match>, f64)>> = items.par_iter().map(look).collect::<Result<_, Error>>()?;
    let of_observer = |observer: usize| {
        let (matches, chances): (Vec<_>, Vec<f64>) =
            by_item.iter_mut().map(|looks| std::mem::take(&mut looks[observer])).unzip();
        let chance_mean = chances.iter().sum::<f64>() / chances.len() as f64;
        // A short form says little about the spread, so a usual one counts as a few pictures more.
        const USUAL_SD: f64 = 0.04;
        const AS_PICTURES: f64 = 10.0;
        let squares =
            chances.iter().map(|chance| (chance - chance_mean).powi(2)).sum::<f64>() + AS_PICTURES * USUAL_SD.powi(2);
        Impressions { matches, chance_mean, chance_sd: (squares / (chances.len() as f64 - 1.0 + AS_PICTURES)).sqrt() }
    };
    Ok((0..observers.len()).map(of_observer).collect())
}

/// As a hand would draw it: a little off, and generously.
fn shaken(region: Ellipse, rng: &mut Rng) -> Ellipse {
    let Point { x, y } = region.centre();
    let [cx, cy] = [x, y].map(|place| (place + 0.05 * region.rx * gaussian(rng)).round());
    let [rx, ry] = [region.rx, region.ry].map(|radius| (radius * rng.random_range(1.05..1.25)).round());
    Ellipse::upright(cx, cy, rx, ry)
}

fn gaussian(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}
