//! What the network says at each place, and the grid of those places.

use pareido_stimuli::diet::FaceLayout;
use pareido_stimuli::vector::Vec2;

/// The distance between cells.
pub const STRIDE_PX: usize = 8;
/// The log odds, and then the numbers of a layout.
pub const CELL_VALUES: usize = 1 + LAYOUT_VALUES;
const LAYOUT_VALUES: usize = 10;

/// Offsets are in these units, and sizes are the logarithm of a ratio to this one, so that all are around 1.
const OFFSET_UNIT_PX: f32 = 16.0;
const USUAL_SIDE_PX: f32 = 40.0;
/// Few cells hold a face, and an untrained network should start out knowing it.
const PRIOR_LOG_ODDS: f32 = -6.0;

/// A face's layout as the network gives it: the offsets from the cell of its centre, its eyes and its mouth, and then
/// its width and height.
pub type CodedLayout = [f32; LAYOUT_VALUES];

/// The network's output for one picture.
pub struct Grid {
    pub columns: usize,
    /// One for each cell, row by row.
    pub log_odds: Vec<f32>,
    pub layouts: Vec<CodedLayout>,
}

impl Grid {
    pub fn from_output(values: &[f32], columns: usize) -> Grid {
        let (cells, _) = values.as_chunks::<CELL_VALUES>();
        Grid {
            columns,
            log_odds: cells.iter().map(|[logit, ..]| logit + PRIOR_LOG_ODDS).collect(),
            layouts: cells.iter().map(|&[_, layout @ ..]| layout).collect(),
        }
    }

    pub fn rows(&self) -> usize {
        self.log_odds.len() / self.columns
    }

    /// The middle of what a cell sees, in pixels.
    pub fn place(&self, cell: usize) -> Vec2 {
        Vec2::centre_of_pixel(STRIDE_PX * (cell % self.columns), STRIDE_PX * (cell / self.columns))
    }

    pub fn layout(&self, cell: usize) -> FaceLayout {
        let coded = self.layouts[cell];
        let point =
            |index: usize| self.place(cell) + Vec2::new(coded[2 * index], coded[2 * index + 1]) * OFFSET_UNIT_PX;
        let [.., width, height] = coded.map(|value| USUAL_SIDE_PX * value.exp());
        FaceLayout { centre: point(0), eyes: [point(1), point(2)], mouth: point(3), width, height }
    }

    /// What a cell should say of this face. It is the inverse of [`Grid::layout`].
    pub fn coded(&self, cell: usize, face: &FaceLayout) -> CodedLayout {
        let points = [face.centre, face.eyes[0], face.eyes[1], face.mouth];
        let [centre, left, right, mouth] = points.map(|point| (point - self.place(cell)) / OFFSET_UNIT_PX);
        let [width, height] = [face.width, face.height].map(|side| (side / USUAL_SIDE_PX).ln());
        [centre.x, centre.y, left.x, left.y, right.x, right.y, mouth.x, mouth.y, width, height]
    }

    /// The mean of this grid and that of the picture's mirror image. Their cells coincide if the picture is one pixel
    /// wider than a whole number of strides.
    pub fn averaged_with_mirror(mut self, mirror: &Grid) -> Grid {
        for cell in 0..self.log_odds.len() {
            let column = cell % self.columns;
            let opposite = cell - column + (self.columns - 1 - column);
            self.log_odds[cell] = self.log_odds[cell].midpoint(mirror.log_odds[opposite]);
            for (value, other) in self.layouts[cell].iter_mut().zip(mirrored(mirror.layouts[opposite])) {
                *value = value.midpoint(other);
            }
        }
        self
    }
}

fn mirrored(layout: CodedLayout) -> CodedLayout {
    let [centre_x, centre_y, left_x, left_y, right_x, right_y, mouth_x, mouth_y, width, height] = layout;
    [-centre_x, centre_y, -right_x, right_y, -left_x, left_y, -mouth_x, mouth_y, width, height]
}

/// `ln Σ exp(value)`: the log odds of a face in any of some cells. It is minus infinity for none.
pub fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let largest = values.clone().fold(f32::NEG_INFINITY, f32::max);
    largest + values.map(|value| (value - largest).exp()).sum::<f32>().ln()
}

/// `1 / (1 + exp(−log odds))`.
pub fn probability(log_odds: f32) -> f64 {
    1.0 / (1.0 + f64::from(-log_odds).exp())
}
