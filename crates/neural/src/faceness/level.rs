//! What the network saw in a picture at one size.

use super::cell::{Grid, STRIDE_PX, log_sum_exp};
use pareido_stimuli::diet::FaceLayout;
use pareido_stimuli::field::Field;
use pareido_stimuli::vector::Vec2;

/// A level of this many cells is taken at its word.
const USUAL_CELLS: f32 = 256.0;

pub struct Level {
    /// The width and height at which the picture was looked at.
    pub size_px: Vec2,
    pub grid: Grid,
}

/// A cell that is more like a face than those around it.
#[derive(Clone, Copy)]
pub struct Peak {
    /// Its level's number.
    pub level: usize,
    pub log_odds: f32,
    /// In shares of the picture's width and height.
    pub layout: FaceLayout,
}

impl Level {
    /// There is always one. `level` is this level's number.
    pub fn peaks(&self, level: usize) -> Vec<Peak> {
        let log_odds = &self.grid.log_odds;
        // Of equal neighbours, as in a picture of one colour, the first counts.
        let beats = |other: usize, cell: usize| (log_odds[other], cell) > (log_odds[cell], other);
        let is_peak = |&cell: &usize| !self.neighbourhood(cell).any(|other| beats(other, cell));
        let peak = |cell| Peak { level, log_odds: self.evidence(cell), layout: self.layout(cell) };
        (0..log_odds.len()).filter(is_peak).map(peak).collect()
    }

    pub fn layout(&self, cell: usize) -> FaceLayout {
        self.grid.layout(cell).stretched(1.0 / self.size_px.x, 1.0 / self.size_px.y)
    }

    /// The log odds of a face at a cell or beside it.
    pub fn evidence(&self, cell: usize) -> f32 {
        log_sum_exp(self.neighbourhood(cell).map(|other| self.grid.log_odds[other])) + self.size_prior()
    }

    /// A fine level has more places in which to find a face by chance, and people notice a small face less. So the
    /// odds are in proportion to the size of the face.
    fn size_prior(&self) -> f32 {
        0.5 * (USUAL_CELLS / self.grid.log_odds.len() as f32).ln()
    }

    /// Some function of each cell's log odds, spread smoothly over a picture of this size.
    pub fn spread(&self, value_of: impl Fn(f32) -> f32, width: usize, height: usize) -> Field {
        // In cells. It hides the grid.
        const BLUR_SIGMA: f32 = 0.35;
        let values = self.grid.log_odds.iter().map(|log_odds| value_of(log_odds + self.size_prior())).collect();
        let at_cells = Field { width: self.grid.columns, height: self.grid.rows(), values };
        let cells_per_px = Vec2::new(self.size_px.x / width as f32, self.size_px.y / height as f32) / STRIDE_PX as f32;
        let at_pixels = Field::from_fn(width, height, |x, y| {
            let place = Vec2::centre_of_pixel(x, y);
            at_cells.sample(0.5 + place.x * cells_per_px.x, 0.5 + place.y * cells_per_px.y)
        });
        at_pixels.blurred(BLUR_SIGMA / cells_per_px.x.max(cells_per_px.y))
    }

    /// A cell and those that touch it.
    fn neighbourhood(&self, cell: usize) -> impl Iterator<Item = usize> + Clone {
        let columns = self.grid.columns;
        let around = |index: usize, count: usize| index.saturating_sub(1)..(index + 2).min(count);
        let rows = around(cell / columns, self.grid.rows());
        rows.flat_map(move |row| around(cell % columns, columns).map(move |column| row * columns + column))
    }
}
