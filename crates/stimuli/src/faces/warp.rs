//! How one head's shape differs from the mean's, at the landmarks and everywhere between them.

use super::components::linear_combination;
use super::frame;
use super::landmarks::{self, Landmarks};
use crate::field::Field;
use crate::vector::Vec2;
use nalgebra::DMatrix;

/// A warp is kept on a grid of this side over the frame.
const GRID_PX: usize = 40;
/// How far a landmark's move reaches, in face units.
const LENGTH_SCALE: f64 = 0.6;
/// Some landmarks coincide, such as those of closed lips, which would make the kernel matrix singular.
const RIDGE: f64 = 1e-3;

/// The moves that take the mean shape to one head's, in face units.
pub struct Warp {
    landmark_moves: Vec<Vec2>,
    /// How far each place of the frame moves to the right.
    pub dx: Field,
    /// How far each place of the frame moves down.
    pub dy: Field,
}

impl Warp {
    /// As a vector, a warp starts with this many values: the x and y of each landmark's move.
    pub const LANDMARK_VALUES: usize = 2 * landmarks::COUNT;
    /// `dx` and `dy` follow them.
    pub const VALUES: usize = Warp::LANDMARK_VALUES + 2 * GRID_PX * GRID_PX;

    pub fn from_values(values: &[f32]) -> Warp {
        let (of_landmarks, of_frame) = values.split_at(Warp::LANDMARK_VALUES);
        let Landmarks(landmark_moves) = Landmarks::from_coordinates(of_landmarks);
        let [dx, dy] = Field::squares(of_frame, GRID_PX);
        Warp { landmark_moves, dx, dy }
    }

    pub fn to_values(&self) -> Vec<f32> {
        let of_landmarks: Vec<f32> = self.landmark_moves.iter().flat_map(|by| [by.x, by.y]).collect();
        [of_landmarks.as_slice(), &self.dx.values, &self.dy.values].concat()
    }

    pub fn moved_landmarks(&self, mean: &Landmarks) -> Landmarks {
        Landmarks(mean.0.iter().zip(&self.landmark_moves).map(|(&point, &by)| point + by).collect())
    }

    /// Where the points of [`frame::grid`] go.
    pub fn moved_grid(&self, size: usize) -> Vec<Vec2> {
        let dx = self.dx.resized(size, size);
        let dy = self.dy.resized(size, size);
        let mut places = frame::grid(size);
        for ((place, dx), dy) in places.iter_mut().zip(dx.values).zip(dy.values) {
            *place = *place + Vec2::new(dx, dy);
        }
        places
    }
}

/// Spreads the moves of the landmarks smoothly over the frame, by kernel ridge regression.
///
/// If the landmarks move by `m`, a place `p` moves by `mᵀ (K + λI)⁻¹ k(p)`. `K` holds the kernel between each pair of
/// the mean's landmarks, `k(p)` that between each of them and `p`, and `λ` is the ridge.
pub struct WarpFitter<'a> {
    mean: &'a Landmarks,
    /// `(K + λI)⁻¹ k(p)`: for each landmark, its weight at each place of the grid. It is the same for every head.
    weights: Vec<Vec<f32>>,
}

impl WarpFitter<'_> {
    pub fn new(mean: &Landmarks) -> WarpFitter<'_> {
        let mut among_landmarks = kernel_matrix(&mean.0, &mean.0);
        for landmark in 0..landmarks::COUNT {
            among_landmarks[(landmark, landmark)] += RIDGE;
        }
        let factors = among_landmarks.cholesky().expect("a kernel matrix with a ridge is positive definite");
        let solution = factors.solve(&kernel_matrix(&mean.0, &frame::grid(GRID_PX)));

        let weights = solution.row_iter().map(|row| row.iter().map(|&weight| weight as f32).collect()).collect();
        WarpFitter { mean, weights }
    }

    /// The warp from the mean's landmarks to these.
    pub fn fit(&self, target: &Landmarks) -> Warp {
        let landmark_moves: Vec<Vec2> = target.0.iter().zip(&self.mean.0).map(|(&to, &from)| to - from).collect();
        let moves_x: Vec<f32> = landmark_moves.iter().map(|by| by.x).collect();
        let moves_y: Vec<f32> = landmark_moves.iter().map(|by| by.y).collect();
        Warp { landmark_moves, dx: self.spread(&moves_x), dy: self.spread(&moves_y) }
    }

    fn spread(&self, at_landmarks: &[f32]) -> Field {
        Field { width: GRID_PX, height: GRID_PX, values: linear_combination(&self.weights, at_landmarks) }
    }
}

fn kernel_matrix(rows: &[Vec2], columns: &[Vec2]) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), columns.len(), |row, column| matern(rows[row], columns[column]))
}

/// The Matérn kernel of order 3/2: `(1 + r) · exp(−r)`, for points `r` length scales apart.
fn matern(a: Vec2, b: Vec2) -> f64 {
    let r = f64::from((a - b).length()) / LENGTH_SCALE;
    (1.0 + r) * (-r).exp()
}
