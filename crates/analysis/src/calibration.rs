//! What people's answers say about a dial: the level at which a given share of them see the face.
//!
//! A curve is fitted to everyone's answers together. Its intervals come from a jackknife over people, so they allow for
//! how people differ, but not for how other source pictures would. Its guess and lapse rates are at most the people's
//! own; whatever else keeps it from 0 and 1 is how they differ, and is given as `always_seen` and `never_seen`.

use crate::estimate::{Defined, Estimate, squares, student_95};
use crate::psychometric::{Curve, Rates, Scale, Tally};
use serde::{Deserialize, Serialize};

/// The version of the calibration file that this release writes. Version 1 had no `always_seen` or `never_seen`.
pub const FORMAT: u32 = 2;
/// With more people than this, they are left out in this many groups.
const MAX_REFITS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dial {
    Power,
    Lambda,
}

impl Dial {
    /// Its column in a trial table.
    pub fn name(self) -> &'static str {
        match self {
            Dial::Power => "power",
            Dial::Lambda => "lambda",
        }
    }

    /// Where the dial ends. Another tool's `power` may pass 0 or 1, and then has no known end on that side.
    pub(crate) fn limits(self, [lowest, highest]: [f64; 2]) -> [f64; 2] {
        let least = if lowest >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        let most = if self == Dial::Power && highest <= 1.0 { 1.0 } else { f64::INFINITY };
        [least, most]
    }
}

/// The calibration file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub format: u32,
    /// The answers were not people's: they were simulated, or those of detectors that emulate people.
    pub simulated: bool,
    pub curves: Vec<PooledCurve>,
}

/// Everyone's curve for one kind of stimulus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PooledCurve {
    pub name: String,
    /// What made the pictures: `noise`, `blend` or `gan`; empty where the table does not say.
    pub kind: String,
    pub dial: Dial,
    pub people: usize,
    /// The lowest and highest levels that were answered.
    pub tested: [f64; 2],
    pub curve: Curve,
    /// The curve again with each person, or group of people, left out.
    pub refits: Vec<Curve>,
}

/// The levels that give the wanted rates, and where they came from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calibrated {
    pub curve: String,
    pub people: usize,
    /// The dial then stays nominal.
    pub simulated: bool,
    pub seen: Vec<f64>,
    pub levels: Vec<f64>,
    /// Each level's 95% interval, where there are people enough.
    pub intervals: Vec<Option<[f64; 2]>>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("it has no {wanted}; it has {found}. Calibrate on a form of that kind, or choose one with --curve")]
    NoCurve { wanted: String, found: String },
    #[error("it has several curves that fit: {0}; choose one with --curve")]
    Several(String),
    #[error(
        "over the levels that were tested, the face was seen by {:.0}% to {:.0}%; \
         ask for a --seen between those, or test a wider range",
        100.0 * .0, 100.0 * .1
    )]
    OutOfReach(f64, f64),
}

impl PooledCurve {
    /// Each of `people` has one tally per level, in the same ascending order.
    pub fn fit(name: &str, kind: &str, dial: Dial, scale: Scale, people: &[&[Tally]]) -> Defined<PooledCurve> {
        let groups = people.len().min(MAX_REFITS);
        let without =
            |group: usize| pooled(people.iter().enumerate().filter(|(at, _)| at % groups != group).map(|p| *p.1));
        let all = without(groups);
        let curve = Curve::fit(&all, scale)?;
        let rates = Rates::shared_by(people, scale);
        let refit = |group| Ok(Curve::fit(&without(group), scale)?.with_rates(rates));
        let refits = (0..groups).map(refit).collect::<Defined<_>>();
        let (tested, people) = ([all[0].level, all[all.len() - 1].level], people.len());
        Ok(PooledCurve {
            name: name.into(),
            kind: kind.into(),
            dial,
            people,
            tested,
            curve: curve.with_rates(rates),
            refits: refits.unwrap_or_default(),
        })
    }

    /// The 95% interval of a level that is read off the curve.
    pub fn interval(&self, read: impl Fn(&Curve) -> Option<f64>) -> Option<[f64; 2]> {
        let scale = self.curve.scale;
        let refitted: Vec<f64> =
            self.refits.iter().map(|curve| Some(scale.apply(read(curve)?))).collect::<Option<_>>()?;
        let groups = refitted.len() as f64;
        let margin = student_95(groups - 1.0)? * (squares(&refitted) * (groups - 1.0) / groups).sqrt();
        let value = read(&self.curve)?;
        let on_scale = Estimate::around(scale.apply(value), margin);
        let level = Estimate { value, low: scale.undo(on_scale.low), high: scale.undo(on_scale.high) };
        let level = level.clipped(self.dial.limits(self.tested));
        Some([level.low, level.high])
    }

    /// The level at which this share sees the face. Nothing is extrapolated past the levels that were tested.
    pub fn level_for(&self, seen: f64) -> Result<f64, Error> {
        let [lowest, highest] = self.tested;
        let level = self.curve.level_for(seen).filter(|level| (lowest..=highest).contains(level));
        level.ok_or_else(|| Error::OutOfReach(self.curve.seen_at(lowest), self.curve.seen_at(highest)))
    }
}

/// People's tallies added up, without the levels that nobody answered.
pub fn pooled<'a>(people: impl Iterator<Item = &'a [Tally]>) -> Vec<Tally> {
    let mut sums = Vec::new();
    for tallies in people {
        sums.resize(tallies.len(), Tally::default());
        for (sum, tally) in sums.iter_mut().zip(tallies) {
            *sum = Tally { level: tally.level, trials: sum.trials + tally.trials, seen: sum.seen + tally.seen };
        }
    }
    sums.retain(|sum| sum.trials > 0.0);
    sums
}

impl Calibration {
    /// Turns wanted rates into levels of `dial` for pictures of `kind`. `name` chooses a curve whatever its kind.
    pub fn levels(&self, dial: Dial, kind: &str, name: Option<&str>, seen: &[f64]) -> Result<Calibrated, Error> {
        let fits = |pooled: &&PooledCurve| {
            pooled.dial == dial
                && name.map_or(pooled.kind.is_empty() || pooled.kind == kind, |name| pooled.name == name)
        };
        let names = |curves: &mut dyn Iterator<Item = &PooledCurve>| {
            curves.map(|pooled| format!("`{}` ({})", pooled.name, pooled.dial.name())).collect::<Vec<_>>().join(", ")
        };
        let pooled = match self.curves.iter().filter(fits).collect::<Vec<_>>()[..] {
            [only] => only,
            [] => {
                let wanted = format!("`{}` curve of {}", name.unwrap_or(kind), dial.name());
                return Err(Error::NoCurve { wanted, found: names(&mut self.curves.iter()) });
            }
            _ => return Err(Error::Several(names(&mut self.curves.iter().filter(fits)))),
        };
        // Three decimal places are finer than any interval, and make tidy condition names.
        let level = |&seen: &f64| pooled.level_for(seen).map(|level| (level * 1000.0).round() / 1000.0);
        Ok(Calibrated {
            curve: pooled.name.clone(),
            people: pooled.people,
            simulated: self.simulated,
            seen: seen.to_vec(),
            levels: seen.iter().map(level).collect::<Result<_, _>>()?,
            intervals: seen.iter().map(|&seen| pooled.interval(|curve| curve.level_for(seen))).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::{Rng, Seed};
    use rand::RngExt;

    /// Thresholds lie evenly about 0.5, so half of all people see the face there.
    fn cohort(people: usize, rng: &mut Rng) -> PooledCurve {
        let mut person = || {
            let threshold = rng.random_range(0.25..0.75);
            let truth = Curve::new(Scale::Linear, threshold, 0.15, Rates { guess: 0.04, lapse: 0.04 });
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|level| Tally {
                level,
                trials: 10.0,
                seen: (0..10).filter(|_| rng.random_bool(truth.seen_at(level))).count() as f64,
            })
        };
        let tallies: Vec<_> = (0..people).map(|_| person()).collect();
        let tallies: Vec<&[Tally]> = tallies.iter().map(|person| &person[..]).collect();
        PooledCurve::fit("blend", "blend", Dial::Power, Scale::Linear, &tallies).unwrap()
    }

    #[test]
    fn intervals_of_the_level_seen_by_half_allow_for_how_people_differ() {
        const STUDIES: usize = 1000;
        let mut rng = Seed(3).rng();
        let intervals = (0..STUDIES).map(|_| cohort(11, &mut rng).interval(|curve| curve.level_for(0.5)).unwrap());
        let held = intervals.filter(|&[low, high]| (low..=high).contains(&0.5)).count() as f64 / STUDIES as f64;
        println!("11 people: the level seen by half was held in {held:.3}");
        assert!((0.92..0.98).contains(&held), "{held}");
    }

    #[test]
    fn a_file_of_version_1_gives_the_levels_that_it_gave() {
        let file = r#"{"format": 1, "simulated": false, "curves": [{
            "name": "all", "kind": "", "dial": "power", "people": 1, "tested": [0, 1], "refits": [],
            "curve": {"scale": "linear", "threshold": 0.4, "spread": 0.2, "guess": 0.1, "lapse": 0.3}}]}"#;
        let calibration: Calibration = serde_json::from_str(file).unwrap();
        // 0.4 + 0.2 z((0.5 − 0.1) / 0.6)
        assert_eq!(calibration.levels(Dial::Power, "noise", None, &[0.5]).unwrap().levels, [0.486]);
    }

    #[test]
    fn a_curve_serves_only_its_own_kind_dial_and_range() {
        let calibration =
            Calibration { format: FORMAT, simulated: true, curves: vec![cohort(200, &mut Seed(1).rng())] };
        let levels = |dial, kind, seen| calibration.levels(dial, kind, None, &[seen]);
        assert!((levels(Dial::Power, "blend", 0.5).unwrap().levels[0] - 0.5).abs() < 0.03);
        assert!(matches!(levels(Dial::Power, "noise", 0.5), Err(Error::NoCurve { .. })));
        assert!(matches!(levels(Dial::Lambda, "blend", 0.5), Err(Error::NoCurve { .. })));
        assert!(matches!(levels(Dial::Power, "blend", 0.999), Err(Error::OutOfReach(..))));
    }
}
