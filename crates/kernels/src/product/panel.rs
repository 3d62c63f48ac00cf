//! The right operand of a product, packed in the number format that is to be multiplied.

use super::format::{I16_COLUMN_LENGTH, NumberFormat, SQUARES_MARGIN, pair_words, to_bf16_lanes, to_i16_lanes};
use super::operands::Right;
use crate::buffers::{Allocate, Buffer};
use crate::matrix::{MatrixRef, strided};
use crate::prefetch::staggered_step;
use crate::simd::{Isa, Vector, Vectors, as_vectors, as_vectors_mut, dispatch};

/// A stack of matrices of at most [`Isa::panel_columns`] columns, padded with zeros to whole vectors. In a 16-bit
/// format, one row of words holds two rows of numbers.
pub struct Panel {
    pub format: NumberFormat,
    words: Buffer,
    /// Rows of words in a matrix.
    pub depth: usize,
    /// Words in a row.
    pub step: usize,
    /// From one matrix's start to the next.
    matrix_step: usize,
    /// For [`NumberFormat::I16`], the unit of each column of each matrix.
    units: Vec<f32>,
}

/// Counted in numbers, not in words.
pub struct PanelSize {
    pub matrices: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Panel {
    /// It holds stale values until every one has been [`Panel::put`].
    pub fn new(isa: Isa, format: NumberFormat, size: PanelSize, allocate: Allocate) -> Panel {
        let depth = format.words(size.rows);
        let step = size.columns.next_multiple_of(isa.lanes());
        let matrix_step = staggered_step(depth * step);
        let words = allocate(size.matrices * matrix_step);
        let has_padding = step != size.columns;
        let words = if has_padding { words.zeroed() } else { words };
        Panel { format, words, depth, step, matrix_step, units: Vec::new() }
    }

    /// Sets the vector at this row and column of each matrix, in f32 or bf16. Rows must come in order.
    #[inline(always)]
    pub fn put<S: Vectors, const MATRICES: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
        values: &[S::f32s; MATRICES],
    ) {
        let word_row = self.format.words(row + 1) - 1;
        let start = word_row * self.step + column;
        let places = strided::<_, MATRICES>(&mut self.words[start..], self.matrix_step, S::F32_LANES).enumerate();
        match (self.format, row % 2) {
            (NumberFormat::F32, _) => {
                for (matrix, place) in places {
                    Vector::new(simd, values[matrix]).store(place);
                }
            }
            // An even row starts a pair, whose second number is zero unless another row follows.
            (_, 0) => {
                for (matrix, place) in places {
                    let first = to_bf16_lanes(Vector::new(simd, values[matrix]));
                    pair_words(simd, first, simd.splat_u32s(0)).store(place);
                }
            }
            _ => {
                for (matrix, place) in places {
                    let second = to_bf16_lanes(Vector::new(simd, values[matrix]));
                    let first = bytemuck::cast(Vector::load(simd, place).raw);
                    pair_words(simd, first, second).store(place);
                }
            }
        }
    }

    /// A matrix of any width as panels side by side, in f32 or bf16.
    pub fn pack_all(isa: Isa, format: NumberFormat, matrix: MatrixRef, allocate: Allocate) -> Vec<Panel> {
        matrix.split_columns(isa.panel_columns()).map(|part| Panel::pack(isa, format, part, allocate)).collect()
    }

    fn pack(isa: Isa, format: NumberFormat, matrix: MatrixRef, allocate: Allocate) -> Panel {
        let size = PanelSize { matrices: 1, rows: matrix.rows, columns: matrix.columns };
        let mut panel = Panel::new(isa, format, size, allocate);
        dispatch!(
            isa,
            |simd| for (row, packed_row) in (0..panel.depth).zip(panel.words.chunks_exact_mut(panel.step)) {
                let mut column = 0;
                while column < matrix.columns {
                    let words = if format == NumberFormat::F32 {
                        matrix.vector(simd, row, column)
                    } else {
                        let first = matrix.vector(simd, 2 * row, column);
                        let second = matrix.vector(simd, 2 * row + 1, column);
                        pair_words(simd, to_bf16_lanes(first), to_bf16_lanes(second))
                    };
                    words.store(&mut packed_row[column..]);
                    column += words.lanes();
                }
            }
        );
        panel
    }

    /// From f32 with an even number of rows to [`NumberFormat::I16`].
    pub fn to_integers(&self, isa: Isa) -> Panel {
        let matrices = self.words.len() / self.matrix_step;
        let step = self.step;
        let size = PanelSize { matrices, rows: self.depth, columns: step };
        let mut panel = Panel::new(isa, NumberFormat::I16, size, Buffer::shared);
        panel.units = vec![0.0; matrices * step];

        let sources = self.words.chunks_exact(self.matrix_step);
        let targets = panel.words.chunks_exact_mut(panel.matrix_step).zip(panel.units.chunks_exact_mut(step));
        dispatch!(isa, |simd| for (floats, (integers, units)) in sources.zip(targets) {
            pack_integers(simd, &floats[..self.depth * step], integers, units);
        });
        panel
    }

    /// Matrix `index` of the stack.
    pub fn as_right(&self, index: usize) -> Right<'_> {
        let words = &self.words[index * self.matrix_step..][..self.matrix_step];
        let units = self.units.get(index * self.step..).unwrap_or_default();
        Right { words, step: self.step, units }
    }
}

/// Rounds one matrix to pairs of integers, and writes each column's unit: its length over [`I16_COLUMN_LENGTH`].
#[inline(always)]
fn pack_integers<S: Vectors>(simd: S, floats: &[f32], integers: &mut [f32], units: &mut [f32]) {
    // From here on, columns and steps count vectors.
    let floats = as_vectors::<S>(floats);
    let integers = as_vectors_mut::<S>(integers);
    let units = as_vectors_mut::<S>(units);
    let step = units.len();
    let pairs = floats.len() / (2 * step);

    for column in 0..step {
        let in_row = |row: usize| Vector::new(simd, floats[row * step + column]);

        let mut even_squares = Vector::zero(simd);
        let mut odd_squares = Vector::zero(simd);
        for pair in 0..pairs {
            let even = in_row(2 * pair);
            let odd = in_row(2 * pair + 1);
            even_squares = even.mul_add(even, even_squares);
            odd_squares = odd.mul_add(odd, odd_squares);
        }
        let lengths = (even_squares + odd_squares + Vector::splat(simd, SQUARES_MARGIN)).sqrt();
        units[column] = lengths.scale(1.0 / I16_COLUMN_LENGTH).raw;

        let factors = Vector::splat(simd, 1.0) / Vector::new(simd, units[column]);
        for pair in 0..pairs {
            let first = to_i16_lanes(in_row(2 * pair), factors);
            let second = to_i16_lanes(in_row(2 * pair + 1), factors);
            integers[pair * step + column] = pair_words(simd, first, second).raw;
        }
    }
}
