//! A large picture goes through the layers a strip at a time, so that its maps stay in the cache.

use crate::gan::tensors::ROW_AXIS;
use burn::tensor::Tensor;

/// The least that is worth a strip of its own.
const STRIP_PIXELS: usize = 64 * 1024;
/// A strip is at least this many times as tall as each margin, which is work done twice.
const MIN_ROWS_PER_MARGIN_ROW: usize = 12;

/// The same as `work(inputs)`, provided that a row of the result depends on no input more than `radius` rows from it.
///
/// The result has the size of the first input, which is even. The others have that size, or half of it.
pub fn in_strips<const N: usize>(
    inputs: [Tensor<4>; N],
    radius: usize,
    work: impl Fn([Tensor<4>; N]) -> Tensor<4>,
) -> Tensor<4> {
    let [_, height, width, _] = inputs[0].dims();
    // Every cut is at an even row, so that an input of half the size can be cut at the same place.
    let margin = radius.next_multiple_of(2);
    let min_rows = (STRIP_PIXELS / width).max(MIN_ROWS_PER_MARGIN_ROW * margin);
    let strip_count = height / min_rows;
    if strip_count < 2 {
        return work(inputs);
    }

    let rows_per_strip = height.div_ceil(strip_count).next_multiple_of(4);
    let mut strips = Vec::new();
    for top in (0..height).step_by(rows_per_strip) {
        let rows = rows_per_strip.min(height - top);
        let start = top.saturating_sub(margin);
        let end = height.min(top + rows + margin);
        let with_margins = inputs.each_ref().map(|input| {
            let reduction = height / input.dims()[ROW_AXIS];
            input.clone().narrow(ROW_AXIS, start / reduction, (end - start) / reduction)
        });
        strips.push(work(with_margins).narrow(ROW_AXIS, top - start, rows));
    }
    Tensor::cat(strips, ROW_AXIS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Compute, values};
    use crate::layers::{Init, Layers, Mode, Spec, through_adding};
    use pareido_core::seed::{Rng, Seed};
    use rand::RngExt;
    use std::cell::Cell;

    fn random_picture(width: usize, height: usize, rng: &mut Rng) -> Tensor<4> {
        let values = (0..height * width * 2).map(|_| rng.random()).collect();
        Compute::default().tensor(values, [1, height, width, 2])
    }

    #[test]
    fn strips_leave_no_seam() {
        let rng = &mut Seed(1).rng();
        for (depth, height) in [(1, 70), (2, 110), (4, 150), (5, 226)] {
            let specs = (0..depth).map(|layer| Spec::conv(layer.to_string(), 2, 2, 3).leaky_relu(0.2));
            let layers = Layers::random(specs, Init::He, Seed(2), &Compute::default()).in_mode(Mode::Frozen);
            let (first, rest) = layers.split_first().unwrap();
            let inputs = [random_picture(2048, height, rng), random_picture(1024, height / 2, rng)];
            let calls = Cell::new(0);
            let work = |[guide, coarser]: [Tensor<4>; 2]| {
                calls.set(calls.get() + 1);
                let mut x = through_adding([first], guide, coarser);
                for layer in rest {
                    x = layer.forward(x);
                }
                x
            };

            let found = values(in_strips(inputs.clone(), depth, work));
            assert!(calls.get() > 1);
            assert_eq!(found, values(work(inputs)));
        }
    }
}
