//! How long and how fast a network trains.

use pareido_stimuli::Error;
use serde::{Deserialize, Serialize};

/// The share of the steps over which the rate rises.
const WARM_UP_SHARE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub steps: usize,
    /// Examples in a step.
    pub batch: usize,
    /// Adam's highest learning rate.
    pub rate: f32,
}

impl Schedule {
    pub fn checked(self) -> Result<Schedule, Error> {
        Error::check_derived("the number of steps", self.steps, 1..=100_000_000)?;
        Error::check_derived("the batch size", self.batch, 1..=256)?;
        Error::check_derived("the learning rate", self.rate, 1e-8..=0.1)?;
        Ok(self)
    }

    /// The learning rate of a step, counted from 0: a straight rise to `rate`, and then a straight fall to zero.
    pub(crate) fn rate_at(&self, step: usize) -> f32 {
        let share_done = (step as f32 + 0.5) / self.steps as f32;
        let rising = share_done / WARM_UP_SHARE;
        let falling = (1.0 - share_done) / (1.0 - WARM_UP_SHARE);
        self.rate * rising.min(falling).max(0.0)
    }
}
