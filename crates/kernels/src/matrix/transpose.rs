//! Transposing matrices, in squares whose side is one vector.

use super::view::MatrixRef;
use crate::buffers::Buffer;
use crate::simd::{Isa, MAX_LANES, Vector, Vectors, dispatch};
use crate::tasks;

/// A task transposes about this many values.
const TASK_VALUES: usize = 256 << 10;

/// Transposes each matrix of a stack. They have `rows` and `columns` beforehand.
pub fn transpose_each(isa: Isa, stack: &[f32], rows: usize, columns: usize) -> Buffer {
    let lanes = isa.lanes();
    let matrix_len = rows * columns;
    let task_len = matrix_len * TASK_VALUES.div_ceil(matrix_len);

    let mut transposed = Buffer::private(stack.len());
    tasks::map(stack.chunks(task_len).zip(transposed.chunks_mut(task_len)), |(from, to)| {
        dispatch!(isa, |simd| for (from, to) in from.chunks(matrix_len).zip(to.chunks_mut(matrix_len)) {
            for top in (0..rows).step_by(lanes) {
                for left in (0..columns).step_by(lanes) {
                    transpose_square(simd, MatrixRef::new(from, columns), top, left, to);
                }
            }
        });
    });
    transposed
}

/// Writes the square of `from` that has this top left corner to its place in the whole transposed matrix `to`.
#[inline(always)]
fn transpose_square<S: Vectors>(simd: S, from: MatrixRef, top: usize, left: usize, to: &mut [f32]) {
    let lanes = S::F32_LANES;
    let is_cut_by_an_edge = top + lanes > from.rows || left + lanes > from.columns;
    if is_cut_by_an_edge {
        for column in left..from.columns.min(left + lanes) {
            for row in top..from.rows.min(top + lanes) {
                to[column * from.rows + row] = from.values[row * from.step + column];
            }
        }
        return;
    }

    let mut square = [Vector::zero(simd); MAX_LANES];
    for row in 0..lanes {
        square[row] = Vector::load(simd, &from.values[(top + row) * from.step + left..][..lanes]);
    }

    // A square of 2ᵏ lanes takes k rounds. They are written out so that it stays in registers.
    let square = unzip_rows(square, 2);
    let square = unzip_rows(square, 4);
    let square = unzip_rows(square, 8);
    let square = unzip_rows(square, 16);

    for column in 0..lanes {
        square[column].store(&mut to[(left + column) * from.rows + top..][..lanes]);
    }
}

/// One round of a transposition: all the even values of the square, and then all the odd ones. That moves one bit of
/// each value's column number into its row number. Vectors with fewer than `min_lanes` skip the round.
#[inline(always)]
fn unzip_rows<S: Vectors>(square: [Vector<S>; MAX_LANES], min_lanes: usize) -> [Vector<S>; MAX_LANES] {
    if S::F32_LANES < min_lanes {
        return square;
    }
    let half = S::F32_LANES / 2;
    let mut unzipped = square;
    for pair in 0..half {
        let [even, odd] = square[2 * pair].unzip(square[2 * pair + 1]);
        unzipped[pair] = even;
        unzipped[pair + half] = odd;
    }
    unzipped
}
