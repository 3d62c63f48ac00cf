//! The loss on one picture, and its gradient.
//!
//! Each label asks that one or other of the cells at its centre sees a face, and the picture asks that none of the
//! cells away from its labels does. For such a set of cells with log odds `zᵢ`, let `z = ln Σ exp(zᵢ)`. With a target
//! `t`, the cross-entropy is `ln(1 + eᶻ) − t·z`, and its gradient by `zᵢ` is `(σ(z) − t) · exp(zᵢ − z)`. So the
//! background's gradient falls on whatever in it is most like a face.

use super::cell::{CELL_VALUES, Grid, log_sum_exp, probability};
use pareido_stimuli::diet::Label;

/// Cells this near to a face's centre should see it.
const OWN_PX: f32 = 8.5;
/// Cells this near should also know its layout.
const LAYOUT_PX: f32 = 12.0;
/// Cells within this share of its size may see it or not.
const EXCUSED_SHARE: f32 = 0.3;
/// Pictures are far less often faces than the lessons are, so a false face costs this many missed ones.
const BACKGROUND_WEIGHT: f32 = 2.0;
/// Of the layout's absolute error, beside the cross-entropy.
const LAYOUT_WEIGHT: f32 = 0.25;

pub struct Loss {
    pub value: f32,
    /// By the network's output at each cell.
    pub gradient: Vec<[f32; CELL_VALUES]>,
}

impl Loss {
    pub fn of(grid: &Grid, labels: &[Label]) -> Loss {
        let all_cells = 0..grid.log_odds.len();
        let distance_px = |cell: usize, label: &Label| (grid.place(cell) - label.layout.centre).length();
        let mut loss = Loss { value: 0.0, gradient: vec![[0.0; CELL_VALUES]; all_cells.len()] };

        for label in labels {
            let within = |px: f32| Vec::from_iter(all_cells.clone().filter(|&cell| distance_px(cell, label) <= px));
            loss.add_cross_entropy(grid, &within(OWN_PX), label.faceness, 1.0);
            loss.add_layout_error(grid, &within(LAYOUT_PX), label);
        }

        let is_excused_by = |cell, label: &Label| {
            let excused_px = (EXCUSED_SHARE * label.layout.size_px()).max(LAYOUT_PX);
            distance_px(cell, label) <= excused_px
        };
        let background = all_cells.filter(|&cell| !labels.iter().any(|label| is_excused_by(cell, label)));
        loss.add_cross_entropy(grid, &Vec::from_iter(background), 0.0, BACKGROUND_WEIGHT);
        loss
    }

    fn add_cross_entropy(&mut self, grid: &Grid, cells: &[usize], target: f32, weight: f32) {
        if cells.is_empty() {
            return;
        }
        let log_odds = log_sum_exp(cells.iter().map(|&cell| grid.log_odds[cell]));
        self.value += weight * (log_sum_exp([0.0, log_odds].into_iter()) - target * log_odds);
        let error = probability(log_odds) as f32 - target;
        for &cell in cells {
            self.gradient[cell][0] += weight * error * (grid.log_odds[cell] - log_odds).exp();
        }
    }

    /// The mean over the cells of `Σ |given − true|`. It counts for less in a face that is less of one.
    fn add_layout_error(&mut self, grid: &Grid, cells: &[usize], label: &Label) {
        let weight = LAYOUT_WEIGHT * label.faceness / cells.len() as f32;
        for &cell in cells {
            let truth = grid.coded(cell, &label.layout);
            for (index, (given, truth)) in grid.layouts[cell].iter().zip(truth).enumerate() {
                self.value += weight * (given - truth).abs();
                self.gradient[cell][1 + index] += weight * (given - truth).signum();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use pareido_stimuli::diet::FaceLayout;
    use pareido_stimuli::vector::Vec2;
    use rand::RngExt;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        const STEP: f32 = 0.004;
        let mut rng = Seed(1).rng();
        let output: Vec<f32> = (0..49 * CELL_VALUES).map(|_| rng.random_range(1.5..6.0)).collect();
        let centre = Vec2::new(20.0, 27.0);
        let layout = FaceLayout { centre, width: 30.0, height: 40.0, eyes: [centre; 2], mouth: centre };
        let loss_of = |output: &[f32]| Loss::of(&Grid::from_output(output, 7), &[Label { layout, faceness: 0.7 }]);

        let gradient = loss_of(&output).gradient.into_flattened();
        assert!(gradient.iter().filter(|slope| slope.abs() > 0.01).count() > 50);
        for (index, expected) in gradient.into_iter().enumerate() {
            let nudged = |step: f32| {
                let mut output = output.clone();
                output[index] += step;
                loss_of(&output).value
            };
            let slope = (nudged(STEP) - nudged(-STEP)) / (2.0 * STEP);
            assert!((slope - expected).abs() < 2e-3, "{index}: {slope} {expected}");
        }
    }
}
