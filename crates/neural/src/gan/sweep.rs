//! What tells the generators of a run apart.

use super::settings::MAX_LOSS_WEIGHT;
use pareido_core::fields::check_range;
use pareido_stimuli::Error;
use pareido_stimuli::gan::Preprocess;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

const MAX_POINTS: usize = 1000;

/// One point of a sweep over preprocessing, λ and seed: one generator of a run.
///
/// Messages and stored files call it a job, as a cluster does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    pub preprocess: Preprocess,
    /// The weight of the cycle loss.
    pub lambda: f32,
    pub seed: u64,
}

impl SweepPoint {
    /// Each combination once, with the seed changing fastest and the preprocessing slowest.
    pub fn sweep(preprocesses: &[Preprocess], lambdas: &[f32], seeds: &[u64]) -> Result<Vec<SweepPoint>, Error> {
        let combinations = preprocesses.len() * lambdas.len() * seeds.len();
        Error::check_derived("the number of jobs", combinations, 1..=MAX_POINTS)?;
        for &lambda in lambdas {
            check_range("lambda", lambda, 0.0..=MAX_LOSS_WEIGHT)?;
        }

        let mut points = Vec::new();
        for &preprocess in preprocesses {
            for &lambda in lambdas {
                for &seed in seeds {
                    let point = SweepPoint { preprocess, lambda, seed };
                    if !points.contains(&point) {
                        points.push(point);
                    }
                }
            }
        }
        Ok(points)
    }

    /// Of its folder in the run.
    pub fn name(&self) -> String {
        format!("{}-lambda{}-seed{}", self.preprocess, self.lambda, self.seed)
    }

    /// By preprocessing, then λ, then seed.
    pub(super) fn total_cmp(&self, other: &SweepPoint) -> Ordering {
        let by_preprocess = self.preprocess.cmp(&other.preprocess);
        by_preprocess.then(self.lambda.total_cmp(&other.lambda)).then(self.seed.cmp(&other.seed))
    }
}
