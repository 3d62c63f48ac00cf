//! The loss table.

use super::loss::LossValue;
use serde::{Deserialize, Serialize};

const STEPS_PER_ROW: usize = 100;

/// How each loss has gone during training.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// Of the losses, which are the table's columns.
    pub names: Vec<String>,
    /// The steps taken.
    pub steps: usize,
    /// Each loss summed over [`STEPS_PER_ROW`] steps, or over fewer in the last row.
    sums: Vec<Vec<f64>>,
}

impl History {
    /// Adds one step.
    pub(super) fn record(&mut self, losses: &[LossValue]) {
        if self.steps.is_multiple_of(STEPS_PER_ROW) {
            self.names = losses.iter().map(|loss| loss.name.to_string()).collect();
            self.sums.push(vec![0.0; losses.len()]);
        }
        let row = &mut self.sums[self.steps / STEPS_PER_ROW];
        for (sum, loss) in row.iter_mut().zip(losses) {
            *sum += f64::from(loss.value);
        }
        self.steps += 1;
    }

    /// Whether it has the rows and columns that its steps and names call for, as one read from a file may not.
    pub(super) fn is_whole(&self) -> bool {
        let has_every_row = self.sums.len() == self.steps.div_ceil(STEPS_PER_ROW);
        let has_every_column = self.sums.iter().all(|row| row.len() == self.names.len());
        has_every_row && has_every_column
    }

    /// A step, and the mean of each loss since the row before.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Vec<f64>)> {
        self.sums.iter().enumerate().map(|(row, sums)| {
            let steps_before = row * STEPS_PER_ROW;
            let steps_in_row = STEPS_PER_ROW.min(self.steps - steps_before);
            let means = sums.iter().map(|sum| sum / steps_in_row as f64).collect();
            (steps_before + steps_in_row, means)
        })
    }

    pub(super) fn csv(&self) -> String {
        let mut csv = format!("step,{}\n", self.names.join(","));
        for (step, means) in self.rows() {
            csv += &step.to_string();
            for mean in means {
                csv += &format!(",{}", mean as f32);
            }
            csv.push('\n');
        }
        csv
    }
}
