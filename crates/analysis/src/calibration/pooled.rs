//! The curve of everyone's answers together, with a jackknife over participants.

use super::dial::DialKind;
use super::error::{CurveName, Error};
use crate::estimate::{Defined, Estimate, student_95, sum_of_squares};
use crate::psychometric::{Curve, LevelCounts, LevelScale, Rates, fit_curve, fit_shared_rates, pool_counts};
use serde::{Deserialize, Serialize};

/// With more participants than this, they are left out in this many groups.
const MAX_REFITS: usize = 50;

/// Everyone's curve for one kind of stimulus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PooledCurve {
    pub name: String,
    /// What made the pictures: `noise`, `blend` or `gan`; empty where the table does not say.
    pub kind: String,
    pub dial: DialKind,
    pub people: usize,
    /// The lowest and highest levels that were answered.
    pub tested: [f64; 2],
    pub curve: Curve,
    /// The curve again with each participant, or group of them, left out. Empty if any of those cannot be fitted.
    pub refits: Vec<Curve>,
}

impl PooledCurve {
    /// Each participant has counts for the same levels, in ascending order.
    pub fn fit(name: &str, kind: &str, dial: DialKind, participants: &[&[LevelCounts]]) -> Defined<PooledCurve> {
        let totals = pool_counts(participants.iter().copied());
        let curve = fit_curve(&totals, dial.scale())?;
        let rates = fit_shared_rates(participants, dial.scale());
        Ok(PooledCurve {
            name: name.into(),
            kind: kind.into(),
            dial,
            people: participants.len(),
            tested: [totals[0].level, totals[totals.len() - 1].level],
            curve: curve.with_rates(rates),
            refits: jackknife_refits(participants, dial.scale(), rates).unwrap_or_default(),
        })
    }

    pub(super) fn full_name(&self) -> CurveName {
        CurveName { name: self.name.clone(), dial: self.dial }
    }

    /// The level at which this share sees the face. Nothing is extrapolated past the levels that were tested.
    pub fn level_for(&self, seen: f64) -> Result<f64, Error> {
        let [lowest, highest] = self.tested;
        match self.curve.level_for(seen) {
            Some(level) if (lowest..=highest).contains(&level) => Ok(level),
            _ => Err(Error::OutOfReach {
                seen_at_lowest: self.curve.seen_at(lowest),
                seen_at_highest: self.curve.seen_at(highest),
            }),
        }
    }

    /// The 95% jackknife interval of the level at which this share sees the face, cut at the ends of the dial.
    ///
    /// On the curve's scale it is `x ± t(g − 1) √((g − 1) / g · Σ (xᵢ − x̄)²)`, where `xᵢ` is read off each of the `g`
    /// refits. `None` if there are fewer than two, or if one of them never reaches the share.
    pub fn interval_for(&self, seen: f64) -> Option<[f64; 2]> {
        let scale = self.curve.scale;
        let mut refitted_xs = Vec::with_capacity(self.refits.len());
        for refit in &self.refits {
            refitted_xs.push(scale.to_x(refit.level_for(seen)?));
        }
        let groups = refitted_xs.len() as f64;
        let standard_error = (sum_of_squares(&refitted_xs) * (groups - 1.0) / groups).sqrt();
        let margin = student_95(groups - 1.0)? * standard_error;

        let value = self.curve.level_for(seen)?;
        let x = Estimate::around(scale.to_x(value), margin);
        let level = Estimate { value, low: scale.to_level(x.low), high: scale.to_level(x.high) };
        Some(level.clipped(self.dial.limits(self.tested)).interval())
    }
}

/// Deals the participants into groups in turn, and fits the curve without each group.
fn jackknife_refits(participants: &[&[LevelCounts]], scale: LevelScale, rates: Rates) -> Defined<Vec<Curve>> {
    let groups = participants.len().min(MAX_REFITS);
    let mut refits = Vec::with_capacity(groups);
    for left_out in 0..groups {
        let kept = (0..participants.len()).filter(|index| index % groups != left_out);
        let totals = pool_counts(kept.map(|index| participants[index]));
        refits.push(fit_curve(&totals, scale)?.with_rates(rates));
    }
    Ok(refits)
}
