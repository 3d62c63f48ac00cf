//! How long and how fast a network trains.

use pareido_stimuli::Error;

/// The share of the steps over which the rate rises.
const WARM_UP: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub steps: usize,
    /// Examples in a step.
    pub batch: usize,
    /// Adam's highest learning rate.
    pub rate: f32,
}

impl Schedule {
    pub fn checked(self) -> Result<Schedule, Error> {
        Error::unless_within("the number of steps", self.steps, 1..=100_000_000)?;
        Error::unless_within("the batch size", self.batch, 1..=256)?;
        Error::unless_within("the learning rate", self.rate, 1e-8..=0.1)?;
        Ok(self)
    }

    /// A straight rise, and then a straight fall to zero.
    pub(crate) fn rate_at(&self, step: usize) -> f32 {
        let share = (step as f32 + 0.5) / self.steps as f32;
        self.rate * (share / WARM_UP).min((1.0 - share) / (1.0 - WARM_UP)).max(0.0)
    }
}
