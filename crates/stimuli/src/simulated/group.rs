//! A group of simulated people, described by data alone.

use pareido_core::fields::{OutOfRange, check_range};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

/// How much criteria differ within a group, in standard deviations of the evidence.
pub(super) const CRITERION_SD: f64 = 0.8;
/// The published rates are for a 20-item form, of which this many are noise.
const PUBLISHED_NOISE_ITEMS: i32 = 13;
/// The average over a group's criteria is taken at this many evenly spaced quantiles.
const QUANTILES: u32 = 100;
const BISECTIONS: usize = 20;
const MAX_PEOPLE: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub people: usize,
    /// The share who report at least one illusion on a 20-item form.
    pub with_illusion: f64,
    /// How much of a piece of noise, peculiar to the person, is mixed into their templates.
    pub distortion: f32,
    /// The share of trials on which they look away, and so say no.
    pub lapse_rate: f64,
    pub median_rt_ms: f64,
}

impl Group {
    /// Controls, and people with Alzheimer's disease and Lewy body dementia, in that order and in these numbers.
    /// Their shares with an illusion are the published ones (PMID 36511519).
    pub fn published([controls, ad, dlb]: [usize; 3]) -> Vec<Group> {
        vec![
            Group {
                name: "control".into(),
                people: controls,
                with_illusion: 0.12,
                distortion: 0.15,
                lapse_rate: 0.01,
                median_rt_ms: 2500.0,
            },
            Group {
                name: "AD".into(),
                people: ad,
                with_illusion: 0.26,
                distortion: 0.3,
                lapse_rate: 0.05,
                median_rt_ms: 4500.0,
            },
            Group {
                name: "DLB".into(),
                people: dlb,
                with_illusion: 0.61,
                distortion: 0.45,
                lapse_rate: 0.05,
                median_rt_ms: 6000.0,
            },
        ]
    }

    pub fn check(&self) -> Result<(), OutOfRange> {
        check_range("people", self.people, 0..=MAX_PEOPLE)?;
        check_range("with_illusion", self.with_illusion, 0.001..=0.99)?;
        check_range("distortion", self.distortion, 0.0..=1.0)?;
        check_range("lapse_rate", self.lapse_rate, 0.0..=1.0)?;
        check_range("median_rt_ms", self.median_rt_ms, 100.0..=600_000.0)
    }

    /// The mean criterion at which signal detection theory gives the group's rate of illusions, found by bisection.
    ///
    /// Someone with criterion c rejects all n noise pictures with probability Φ(c)ⁿ. So the share with an illusion is
    /// 1 − E[Φ(c)ⁿ], where c is normal around the mean; it falls as the mean rises.
    pub(super) fn mean_criterion(&self) -> f64 {
        let normal = Normal::standard();
        let quantile = |rank: u32| normal.inverse_cdf((f64::from(rank) + 0.5) / f64::from(QUANTILES));
        let offsets: Vec<f64> = (0..QUANTILES).map(|rank| CRITERION_SD * quantile(rank)).collect();

        let mut low = 0.0;
        let mut high = 6.0;
        for _ in 0..BISECTIONS {
            let mean = (low + high) / 2.0;
            let chances = offsets.iter().map(|offset| normal.cdf(mean + offset).powi(PUBLISHED_NOISE_ITEMS));
            let without_illusion = chances.sum::<f64>() / f64::from(QUANTILES);
            if 1.0 - without_illusion > self.with_illusion {
                low = mean;
            } else {
                high = mean;
            }
        }
        low
    }
}
