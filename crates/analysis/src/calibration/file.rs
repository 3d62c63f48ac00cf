//! The calibration file, and the levels that are read from it.

use super::dial::DialKind;
use super::error::{CurveName, Error};
use super::pooled::PooledCurve;
use serde::{Deserialize, Serialize};

/// The version of the calibration file that this release writes. Version 1 had no `always_seen` or `never_seen`.
pub const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub format: u32,
    /// The answers were not people's: they were simulated, or those of detectors that emulate people.
    pub simulated: bool,
    pub curves: Vec<PooledCurve>,
}

/// The levels that give the wanted rates, and where they came from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calibrated {
    /// The name of the curve that was read.
    pub curve: String,
    pub people: usize,
    /// The dial then stays nominal.
    pub simulated: bool,
    /// The wanted rates.
    pub seen: Vec<f64>,
    /// The level for each.
    pub levels: Vec<f64>,
    /// Each level's 95% interval, where there are people enough.
    pub intervals: Vec<Option<[f64; 2]>>,
}

impl Calibration {
    /// Turns wanted rates into levels of `dial` for pictures of `kind`. `name` chooses a curve whatever its kind.
    pub fn levels(&self, dial: DialKind, kind: &str, name: Option<&str>, seen: &[f64]) -> Result<Calibrated, Error> {
        let pooled = self.choose_curve(dial, kind, name)?;
        let mut levels = Vec::new();
        let mut intervals = Vec::new();
        for &rate in seen {
            levels.push(round_level(pooled.level_for(rate)?));
            intervals.push(pooled.interval_for(rate));
        }
        Ok(Calibrated {
            curve: pooled.name.clone(),
            people: pooled.people,
            simulated: self.simulated,
            seen: seen.to_vec(),
            levels,
            intervals,
        })
    }

    /// The one curve of `dial` that has the `name`, or without a name the one that suits the `kind`. A curve of unknown
    /// kind suits any.
    fn choose_curve(&self, dial: DialKind, kind: &str, name: Option<&str>) -> Result<&PooledCurve, Error> {
        let mut suitable: Vec<&PooledCurve> = self.curves.iter().filter(|curve| curve.dial == dial).collect();
        match name {
            Some(name) => suitable.retain(|curve| curve.name == name),
            None => suitable.retain(|curve| curve.kind.is_empty() || curve.kind == kind),
        }
        match suitable[..] {
            [only] => Ok(only),
            [] => Err(Error::NoCurve {
                wanted: CurveName { name: name.unwrap_or(kind).into(), dial },
                found: self.curves.iter().map(PooledCurve::full_name).collect(),
            }),
            _ => Err(Error::Several(suitable.into_iter().map(PooledCurve::full_name).collect())),
        }
    }
}

/// Three decimal places are finer than any interval, and make tidy condition names.
fn round_level(level: f64) -> f64 {
    (level * 1000.0).round() / 1000.0
}
