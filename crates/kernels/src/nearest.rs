//! For each of many query vectors, the row of a matrix whose dot product with it is the largest.

use crate::ahead::Ahead;
use crate::matrix::MatrixMut;
use crate::panel::Format;
use crate::product::{Left, Right, Target, every, multiply};
use crate::simd::{Isa, Vector, dispatch};

/// Rows multiplied at a time, so that their scores are still in the first cache when they are compared.
const BLOCK_ROWS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Best {
    pub row: usize,
    pub score: f32,
}

/// Query vectors, rearranged once for any number of searches.
pub struct Queries {
    isa: Isa,
    count: usize,
    dimensions: usize,
    /// Transposed in groups of [`Isa::panel_columns`], the last filled up with zeros.
    panels: Vec<f32>,
}

impl Queries {
    pub fn new(vectors: &[f32], dimensions: usize) -> Queries {
        Queries::with(Isa::best(), vectors, dimensions)
    }

    fn with(isa: Isa, vectors: &[f32], dimensions: usize) -> Queries {
        let (count, width) = (vectors.len() / dimensions, isa.panel_columns());
        let mut panels = vec![0.0; count.next_multiple_of(width) * dimensions];
        for (query, vector) in vectors.chunks_exact(dimensions).enumerate() {
            let column = panels[query / width * width * dimensions + query % width..].iter_mut().step_by(width);
            column.zip(vector).for_each(|(to, from)| *to = *from);
        }
        Queries { isa, count, dimensions, panels }
    }

    /// One for each query. Of equal rows the first wins.
    pub fn best(&self, rows: &[f32]) -> Vec<Best> {
        let (width, lanes, dimensions) = (self.isa.panel_columns(), self.isa.lanes(), self.dimensions);
        let (mut found, mut scores) = (Vec::with_capacity(self.count + width), vec![0.0; BLOCK_ROWS * width]);
        let (starts, words) = (every(BLOCK_ROWS, dimensions), every(dimensions, 1));
        for panel in self.panels.chunks_exact(width * dimensions) {
            // Row numbers are kept as floats, so that one comparison selects both.
            let (mut best_scores, mut best_rows) = (vec![f32::MIN; width], vec![0.0; width]);
            for (index, block) in rows.chunks(BLOCK_ROWS * dimensions).enumerate() {
                let scores = &mut scores[..block.len() / dimensions * width];
                let (left, right) =
                    (Left::new(block, &starts[..scores.len() / width], &words), Right::new(panel, width));
                multiply(
                    self.isa,
                    Format::F32,
                    left,
                    right,
                    Target::new(MatrixMut::new(scores, width)),
                    &mut Ahead::default(),
                );
                dispatch!(
                    self.isa,
                    |simd| for (row, scores) in (index * BLOCK_ROWS..).zip(scores.chunks_exact(width)) {
                        let row = Vector::splat(simd, row as f32);
                        for at in (0..width).step_by(lanes) {
                            let (score, best) =
                                (Vector::load(simd, &scores[at..]), Vector::load(simd, &best_scores[at..]));
                            (score - best)
                                .if_positive(row, Vector::load(simd, &best_rows[at..]))
                                .store(&mut best_rows[at..]);
                            (score - best).if_positive(score, best).store(&mut best_scores[at..]);
                        }
                    }
                );
            }
            found.extend(best_rows.iter().zip(best_scores).map(|(&row, score)| Best { row: row as usize, score }));
        }
        found.truncate(self.count);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::instruction_sets;
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    #[test]
    fn every_instruction_set_agrees_with_brute_force() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for &isa in instruction_sets().iter().cycle().take(30) {
            let dimensions = rng.random_range(1..40);
            // Small whole numbers multiply exactly, and tie often.
            let [queries, rows] = [rng.random_range(0..150), rng.random_range(1..150)].map(|count: usize| {
                (0..count * dimensions).map(|_| rng.random_range(-3..=3) as f32).collect::<Vec<_>>()
            });
            let search = |query: &[f32]| {
                let scores = rows.chunks(dimensions).map(|row| row.iter().zip(query).map(|(a, b)| a * b).sum());
                let all = scores.enumerate().map(|(row, score)| Best { row, score });
                all.reduce(|best, next| if next.score > best.score { next } else { best }).unwrap()
            };
            let expected: Vec<Best> = queries.chunks(dimensions).map(search).collect();
            assert_eq!(Queries::with(isa, &queries, dimensions).best(&rows), expected, "{}", isa.name());
        }
    }
}
