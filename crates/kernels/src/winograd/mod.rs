//! 3×3 convolution by Winograd's F(4×4, 3×3) (Lavin and Gray 2016): 36 multiplications for 16 outputs, not 144.
//!
//! `y = Aᵀ[(G w Gᵀ) ⊙ (Bᵀ x B)]A`, and the sum over channels makes each of the 36 points a matrix product. Both
//! gradients are the exact adjoints of that, so they share one transform of the output's gradient, and padding and
//! upsampling are only a matter of which pixels a tile reads.

mod tiles;
mod transforms;

use crate::maps::{Border, Finish, Maps};
use crate::matrix::MatrixMut;
use crate::panel::{Format, IntegerRows, Panel};
use crate::product::{Left, Store, multiply};
use crate::simd::{Isa, dispatch};
use crate::tasks;
use std::ops::Range;
use tiles::{Grid, Tiles};
use transforms::{Kernel, KernelAdjoint};

const TILE: usize = 4;
const POINTS: usize = 36;

/// A 3×3 convolution with stride 1 and a padding of 1. Both counts of channels are multiples of four.
#[derive(Clone, Copy)]
pub struct Winograd {
    pub isa: Isa,
    pub format: Format,
    pub border: Border,
    pub inputs: usize,
    pub outputs: usize,
}

/// Transformed weights: for each panel of columns, for each point.
pub struct Transformed(Vec<Vec<Panel>>);

impl Winograd {
    /// `weights` are `[3, 3, from, to]`.
    pub fn transform_weights(&self, weights: &[f32], [from, to]: [usize; 2]) -> Transformed {
        Transformed(tasks::map((0..to).step_by(self.isa.panel_columns()), |first| {
            let layout = Tiles::new(self.isa.panel_columns().min(to - first));
            let mut tiles = layout.allocate(from);
            dispatch!(self.transform_isa(), |simd| {
                for (input, tile) in tiles.chunks_exact_mut(layout.tile_step).enumerate() {
                    let tap = |row: usize, column| &weights[((3 * row + column) * from + input) * to + first..];
                    let taps = std::array::from_fn(|row| std::array::from_fn(|column| tap(row, column)));
                    layout.transform::<_, Kernel, 3>(simd, taps, tile);
                }
            });
            (0..POINTS).map(|point| Panel::pack(self.isa, self.format, layout.point(&tiles, point))).collect()
        }))
    }

    pub fn forward(&self, weights: &Transformed, x: Maps, shape: [usize; 4], finish: Finish) -> Vec<f32> {
        let [pictures, height, width, outputs] = shape;
        let (grid, layout, line) = (self.grid(shape), Tiles::new(outputs), width * outputs);
        let mut y = tasks::unfilled(shape.iter().product());
        let mut strips = y.chunks_mut(height * line).flat_map(|picture| picture.chunks_mut(TILE * line));
        let chunks: Vec<_> = self
            .chunks(grid, pictures)
            .map(|rows| (rows.clone(), strips.by_ref().take(rows.len()).collect::<Vec<_>>()))
            .collect();
        tasks::map(chunks, |(rows, strips)| {
            let inputs = grid.read_input(x, self.border, rows.clone());
            let products = self.multiply_points(weights, &inputs, [self.inputs, outputs]);
            tasks::map(rows.zip(strips).zip(products.chunks(grid.columns * layout.tile_step)), |((row, y), tiles)| {
                grid.write_output(layout, tiles, y, width);
                finish((row / grid.rows * height + row % grid.rows * TILE) * line, y);
            });
        });
        y
    }

    /// The gradients of the input, if the `transposed` weights are given, and of the weights, if wanted.
    pub fn backward(
        &self,
        transposed: Option<&Transformed>,
        wants_weights: bool,
        x: Maps,
        gradient: Maps,
    ) -> [Option<Vec<f32>>; 2] {
        let grid = self.grid(gradient.shape);
        let mut of_input = transposed.map(|_| (tasks::unfilled(x.values.len()), 0));
        let mut of_points = wants_weights.then(|| Tiles::new(self.outputs).allocate(self.inputs));
        for (term, rows) in self.chunks(grid, x.shape[0]).enumerate() {
            let outputs = grid.read_gradient(gradient, rows.clone());
            if let Some(sums) = &mut of_points {
                // Transforming the input again is quicker than keeping 2.25 times its size until now.
                self.add_outer_products(
                    &grid.read_input(x, self.border, rows.clone()),
                    &outputs,
                    sums,
                    Store::term(term),
                );
            }
            if let (Some(weights), Some((of_input, cleared))) = (transposed, &mut of_input) {
                let tiles = self.multiply_points(weights, &outputs, [self.outputs, self.inputs]);
                self.add_overlapping(grid, rows, &tiles, x.shape, of_input, cleared);
            }
        }
        [of_input.map(|(values, _)| values), of_points.map(|points| self.to_taps(&points))]
    }

    fn transform_isa(&self) -> Isa {
        self.isa.dividing(self.inputs).dividing(self.outputs)
    }

    fn grid(&self, [_, height, width, _]: [usize; 4]) -> Grid {
        Grid { isa: self.transform_isa(), rows: height.div_ceil(TILE), columns: width.div_ceil(TILE) }
    }

    /// Rows of tiles that are done together: enough to pay for reading the weights, and few enough to stay in cache.
    fn chunks(&self, grid: Grid, pictures: usize) -> impl Iterator<Item = Range<usize>> {
        let (total, tiles) = (pictures * grid.rows, if self.inputs * self.outputs > 64 * 64 { 256 } else { 64 });
        let rows = total.div_ceil(total.div_ceil(usize::div_ceil(tiles, grid.columns).max(4)));
        (0..total).step_by(rows).map(move |first| first..total.min(first + rows))
    }

    fn multiply_points(&self, weights: &Transformed, tiles: &[f32], channels: [usize; 2]) -> Vec<f32> {
        let [from, to] = channels.map(Tiles::new);
        let mut products = to.allocate(tiles.len() / from.tile_step);
        tasks::map(to.points_mut(&mut products).enumerate(), |(point, out)| {
            let matrix = from.point(tiles, point);
            let integers = (self.format == Format::I16).then(|| IntegerRows::pack(self.isa, matrix));
            let left = integers
                .as_ref()
                .map_or(Left::new(matrix.values, matrix.step, matrix.columns, 1), IntegerRows::as_left);
            for (panels, out) in weights.0.iter().zip(out.split_columns(self.isa.panel_columns())) {
                multiply(self.isa, self.format, left, panels[point].as_right(), out, Store::Replace);
            }
        });
        products
    }

    /// At each point, `sums[input, output]` over the tiles.
    fn add_outer_products(&self, inputs: &[f32], outputs: &[f32], sums: &mut [f32], store: Store) {
        let (isa, format, width) = (self.isa, self.format, self.isa.panel_columns());
        let (from, to) = (Tiles::new(self.inputs), Tiles::new(self.outputs));
        tasks::map(to.points_mut(sums).enumerate(), |(point, out): (usize, MatrixMut)| {
            let lefts = Panel::pack_all(isa, format, from.point(inputs, point));
            for (right, mut out) in
                Panel::pack_all(isa, format, to.point(outputs, point)).iter().zip(out.split_columns(width))
            {
                for (index, left) in lefts.iter().enumerate() {
                    let out = out.rows(index * width..self.inputs.min((index + 1) * width));
                    multiply(isa, format, left.as_left(), right.as_right(), out, store);
                }
            }
        });
    }

    /// Adds tiles to the input's gradient, whose first `cleared` lines hold values already.
    ///
    /// Neighbouring rows of tiles overlap, so the even ones go first and then the odd ones.
    fn add_overlapping(
        &self,
        grid: Grid,
        rows: Range<usize>,
        tiles: &[f32],
        shape: [usize; 4],
        gradient: &mut [f32],
        cleared: &mut usize,
    ) {
        let (layout, line) = (Tiles::new(self.inputs), shape[2] * self.inputs);
        let (mut written, earlier) = (Vec::new(), *cleared);
        for parity in 0..2 {
            let (mut rest, mut done, mut strips) = (&mut *gradient, 0, Vec::new());
            for (row, tiles) in rows.clone().zip(tiles.chunks(grid.columns * layout.tile_step)).skip(parity).step_by(2)
            {
                let lines = grid.input_lines(self.border, row, shape[1]);
                let (first, end) =
                    lines.iter().flatten().fold((usize::MAX, 0), |(first, end), &at| (first.min(at), end.max(at + 1)));
                let strip;
                (strip, rest) = rest[(first - done) * line..].split_at_mut((end - first) * line);
                let is_new: Vec<_> = (first..end).map(|at| at >= earlier && !written.contains(&at)).collect();
                written.extend(first..end);
                (done, *cleared) = (end, end.max(*cleared));
                strips.push((tiles, lines.map(|at| Some(at? - first)), strip, is_new));
            }
            tasks::map(strips, |(tiles, lines, strip, is_new)| {
                strip.chunks_mut(line).zip(is_new).filter(|(_, is_new)| *is_new).for_each(|(line, _)| line.fill(0.0));
                grid.add_to_input(layout, tiles, lines, (self.border, shape[2]), strip);
            });
        }
    }

    /// From the gradient of the transformed weights to that of `[3, 3, input, output]`.
    fn to_taps(self, points: &[f32]) -> Vec<f32> {
        let (layout, tap) = (Tiles::new(self.outputs), self.inputs * self.outputs);
        let mut taps = tasks::unfilled(9 * tap);
        let offsets = [[0, 3 * tap, 6 * tap].map(Some), [0, tap, 2 * tap].map(Some)];
        dispatch!(self.transform_isa(), |simd| {
            for (input, tile) in points.chunks_exact(layout.tile_step).enumerate() {
                layout.transform_back::<_, KernelAdjoint, 3, false>(
                    simd,
                    tile,
                    offsets,
                    &mut taps[input * self.outputs..],
                );
            }
        });
        taps
    }
}
