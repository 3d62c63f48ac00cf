//! The loss table.

use super::trainer::Losses;
use serde::{Deserialize, Serialize};

const STEPS_PER_ROW: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub names: Vec<String>,
    /// The steps taken.
    pub steps: usize,
    /// Each loss summed over [`STEPS_PER_ROW`] steps, or over fewer in the last row.
    sums: Vec<Vec<f64>>,
}

impl History {
    pub(super) fn record(&mut self, losses: &Losses) {
        if self.steps.is_multiple_of(STEPS_PER_ROW) {
            self.names = losses.iter().map(|(name, _)| name.to_string()).collect();
            self.sums.push(vec![0.0; losses.len()]);
        }
        let sums = self.sums.last_mut().into_iter().flatten();
        sums.zip(losses).for_each(|(sum, (_, loss))| *sum += f64::from(*loss));
        self.steps += 1;
    }

    pub(super) fn is_whole(&self) -> bool {
        self.sums.len() == self.steps.div_ceil(STEPS_PER_ROW)
            && self.sums.iter().all(|row| row.len() == self.names.len())
    }

    /// A step, and the mean of each loss since the row before.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Vec<f64>)> {
        self.sums.iter().enumerate().map(|(row, sums)| {
            let count = STEPS_PER_ROW.min(self.steps - row * STEPS_PER_ROW);
            (row * STEPS_PER_ROW + count, sums.iter().map(|sum| sum / count as f64).collect())
        })
    }

    pub(super) fn csv(&self) -> String {
        let row = |(step, means): (usize, Vec<f64>)| {
            means.iter().fold(step.to_string(), |line, &mean| format!("{line},{}", mean as f32)) + "\n"
        };
        format!("step,{}\n{}", self.names.join(","), self.rows().map(row).collect::<String>())
    }
}
