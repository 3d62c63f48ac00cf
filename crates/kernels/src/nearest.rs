//! For each of many query vectors, the row of a matrix whose dot product with it is the largest.

use crate::matrix::MatrixMut;
use crate::prefetch::Prefetch;
use crate::product::{Left, NumberFormat, Right, Target, multiply, word_offsets};
use crate::simd::{Isa, Vector, dispatch};

/// Rows multiplied at a time, so that their scores are still in the first-level cache when they are compared.
const BLOCK_ROWS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Best {
    pub row: usize,
    /// The dot product.
    pub score: f32,
}

/// Query vectors, rearranged once for any number of searches.
pub struct Queries {
    isa: Isa,
    count: usize,
    dimensions: usize,
    /// `[panel, dimension, query]`, with [`Isa::panel_columns`] queries in a panel. The last is filled up with zeros.
    panels: Vec<f32>,
}

impl Queries {
    /// `vectors` holds the queries end to end.
    pub fn new(vectors: &[f32], dimensions: usize) -> Queries {
        Queries::with(Isa::best(), vectors, dimensions)
    }

    fn with(isa: Isa, vectors: &[f32], dimensions: usize) -> Queries {
        let count = vectors.len() / dimensions;
        let width = isa.panel_columns();
        let mut panels = vec![0.0; count.next_multiple_of(width) * dimensions];
        for (query, vector) in vectors.chunks_exact(dimensions).enumerate() {
            let panel_start = query / width * width * dimensions;
            let column = panels[panel_start + query % width..].iter_mut().step_by(width);
            for (place, value) in column.zip(vector) {
                *place = *value;
            }
        }
        Queries { isa, count, dimensions, panels }
    }

    /// The best of `rows`, which lie end to end, for each query. Of equal rows the first wins.
    pub fn best(&self, rows: &[f32]) -> Vec<Best> {
        let Queries { isa, dimensions, .. } = *self;
        let width = isa.panel_columns();
        let row_offsets = word_offsets(BLOCK_ROWS, dimensions);
        let dimension_offsets = word_offsets(dimensions, 1);
        let mut scores = vec![0.0; BLOCK_ROWS * width];

        let mut found = Vec::with_capacity(self.count + width);
        for panel in self.panels.chunks_exact(width * dimensions) {
            let mut leaders = Leaders { scores: vec![f32::MIN; width], rows: vec![0.0; width] };
            for (index, block) in rows.chunks(BLOCK_ROWS * dimensions).enumerate() {
                let block_rows = block.len() / dimensions;
                let scores = &mut scores[..block_rows * width];
                let left = Left::new(block, &row_offsets[..block_rows], &dimension_offsets);
                let target = Target::replacing(MatrixMut::new(scores, width));
                multiply(isa, NumberFormat::F32, left, Right::new(panel, width), target, &mut Prefetch::default());
                leaders.challenge(isa, index * BLOCK_ROWS, scores);
            }
            for (row, score) in leaders.rows.into_iter().zip(leaders.scores) {
                found.push(Best { row: row as usize, score });
            }
        }
        found.truncate(self.count);
        found
    }
}

/// The best row so far for each query of a panel.
struct Leaders {
    scores: Vec<f32>,
    /// Row numbers are kept as floats, so that one comparison selects both them and the scores.
    rows: Vec<f32>,
}

impl Leaders {
    /// Takes in the `scores`, as `[row, query]`, of the rows from `first_row` on.
    fn challenge(&mut self, isa: Isa, first_row: usize, scores: &[f32]) {
        let width = self.scores.len();
        let lanes = isa.lanes();
        dispatch!(isa, |simd| for (row, scores) in (first_row..).zip(scores.chunks_exact(width)) {
            let row = Vector::splat(simd, row as f32);
            for query in (0..width).step_by(lanes) {
                let score = Vector::load(simd, &scores[query..]);
                let best_score = Vector::load(simd, &self.scores[query..]);
                let best_row = Vector::load(simd, &self.rows[query..]);
                let lead = score - best_score;
                lead.if_positive(row, best_row).store(&mut self.rows[query..]);
                lead.if_positive(score, best_score).store(&mut self.scores[query..]);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::cpu::instruction_sets;
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    /// Small whole numbers multiply exactly, and tie often.
    fn small_whole_numbers(len: usize, rng: &mut ChaCha8Rng) -> Vec<f32> {
        (0..len).map(|_| rng.random_range(-3..=3) as f32).collect()
    }

    fn by_brute_force(query: &[f32], rows: &[f32]) -> Best {
        let mut best = Best { row: 0, score: f32::MIN };
        for (row, values) in rows.chunks(query.len()).enumerate() {
            let score = values.iter().zip(query).map(|(a, b)| a * b).sum();
            if score > best.score {
                best = Best { row, score };
            }
        }
        best
    }

    #[test]
    fn every_instruction_set_agrees_with_brute_force() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for &isa in instruction_sets().iter().cycle().take(30) {
            let dimensions = rng.random_range(1..40);
            let query_count: usize = rng.random_range(0..150);
            let row_count: usize = rng.random_range(1..150);
            let queries = small_whole_numbers(query_count * dimensions, &mut rng);
            let rows = small_whole_numbers(row_count * dimensions, &mut rng);

            let expected: Vec<Best> = queries.chunks(dimensions).map(|query| by_brute_force(query, &rows)).collect();
            assert_eq!(Queries::with(isa, &queries, dimensions).best(&rows), expected, "{}", isa.name());
        }
    }
}
