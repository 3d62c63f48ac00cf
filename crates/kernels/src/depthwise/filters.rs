//! The weights of a depthwise convolution, and the rows of maps that they meet.

use crate::shape::{Shape, checked_product};
use crate::simd::{Vector, Vectors};

/// The side of the kernel.
pub const KERNEL: usize = 3;
/// Its columns.
pub const LEFT: usize = 0;
pub const MIDDLE: usize = 1;
pub const RIGHT: usize = 2;

/// One vector of channels in `ROWS` pixels that lie one above the other.
pub type PixelColumn<S, const ROWS: usize> = [Vector<S>; ROWS];

/// A row of the kernel, and the row of a picture that it joins to the line being written.
#[derive(Clone, Copy)]
pub struct RowTap {
    pub kernel_row: usize,
    /// `None` beyond the picture's edge.
    pub row: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct DepthwiseFilters<'a> {
    /// Of the convolution's input.
    pub input: Shape,
    /// `[kernel row, kernel column, channel]`.
    pub weights: &'a [f32],
}

impl DepthwiseFilters<'_> {
    /// Where the weights of a tap start.
    #[inline(always)]
    pub fn tap_start(self, kernel_row: usize, kernel_column: usize) -> usize {
        (KERNEL * kernel_row + kernel_column) * self.input.channels
    }

    /// The weights of these rows for the vector of channels from `first` on, column by column. A row beyond the edge
    /// gets zeros.
    #[inline(always)]
    pub fn load<S: Vectors, const ROWS: usize>(
        self,
        simd: S,
        taps: [RowTap; ROWS],
        first: usize,
    ) -> [PixelColumn<S, ROWS>; KERNEL] {
        let mut weights = [[Vector::zero(simd); ROWS]; KERNEL];
        for row in 0..ROWS {
            if taps[row].row.is_none() {
                continue;
            }
            for column in 0..KERNEL {
                let start = self.tap_start(taps[row].kernel_row, column) + first;
                weights[column][row] = Vector::load(simd, &self.weights[start..]);
            }
        }
        weights
    }

    /// Checks what the unchecked loops rely on. Returns the values in a picture of the input, so no offset within one
    /// can overflow.
    #[inline(always)]
    pub fn checked_picture_len<S: Vectors, const STRIDE: usize>(self) -> usize {
        const { assert!(STRIDE == 1 || STRIDE == 2) };
        let Shape { height, width, channels, .. } = self.input;
        assert!(width > 0 && channels.is_multiple_of(S::F32_LANES));
        checked_product([width, channels, height])
    }
}

/// Where the taps' rows start in a picture. A row beyond the edge is weighted by zero, so any other stands in for it.
///
/// # Panics
/// If a row is not below `height`.
#[inline(always)]
pub fn row_starts<const ROWS: usize>(taps: [RowTap; ROWS], height: usize, line_len: usize) -> [usize; ROWS] {
    let stand_in = taps.iter().find_map(|tap| tap.row).unwrap_or(0);
    let mut starts = [0; ROWS];
    for (start, tap) in starts.iter_mut().zip(taps) {
        let row = tap.row.unwrap_or(stand_in);
        assert!(row < height);
        *start = row * line_len;
    }
    starts
}

/// `Σ a[row] * b[row]`.
#[inline(always)]
pub fn dot<S: Vectors, const ROWS: usize>(a: PixelColumn<S, ROWS>, b: PixelColumn<S, ROWS>) -> Vector<S> {
    let mut sum = a[0] * b[0];
    for row in 1..ROWS {
        sum = a[row].mul_add(b[row], sum);
    }
    sum
}

/// `sum + Σ a[row] * b[row]`.
#[inline(always)]
pub fn dot_add<S: Vectors, const ROWS: usize>(
    a: PixelColumn<S, ROWS>,
    b: PixelColumn<S, ROWS>,
    mut sum: Vector<S>,
) -> Vector<S> {
    for row in 0..ROWS {
        sum = a[row].mul_add(b[row], sum);
    }
    sum
}
