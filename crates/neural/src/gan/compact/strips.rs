//! A large picture goes through the layers a strip at a time, so that its maps stay in the cache.

use burn::tensor::Tensor;

const STRIP_PIXELS: usize = 64 << 10;
/// A strip is at least this many times as tall as each margin, which is work done twice.
const MARGINS: usize = 12;

/// `work(inputs)`, where a row of the result depends on no input more than `reach` rows from it. The result has the
/// size of the first input, which is even. The others have that size, or half of it.
pub fn in_strips<const N: usize>(
    inputs: [Tensor<4>; N],
    reach: usize,
    work: impl Fn([Tensor<4>; N]) -> Tensor<4>,
) -> Tensor<4> {
    let ([_, height, width, _], margin) = (inputs[0].dims(), reach.next_multiple_of(2));
    let count = height / (STRIP_PIXELS / width).max(MARGINS * margin);
    if count < 2 {
        return work(inputs);
    }
    let rows = height.div_ceil(count).next_multiple_of(4);
    let strip = |top: usize| {
        let (start, end) = (top.saturating_sub(margin), height.min(top + rows + margin));
        let cut = |input: &Tensor<4>| {
            let smaller = height / input.dims()[1];
            input.clone().narrow(1, start / smaller, (end - start) / smaller)
        };
        work(inputs.each_ref().map(cut)).narrow(1, top - start, rows.min(height - top))
    };
    Tensor::cat((0..height).step_by(rows).map(strip).collect(), 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Compute, values};
    use crate::layers::{Init, Layers, Mode, Spec, through_adding};
    use pareido_core::seed::Seed;
    use rand::RngExt;
    use std::cell::Cell;

    #[test]
    fn strips_leave_no_seam() {
        let (compute, mut rng) = (Compute::default(), Seed(1).rng());
        for (depth, height) in [(1, 70), (2, 110), (4, 150), (5, 226)] {
            let specs = (0..depth).map(|at| Spec::conv(at.to_string(), 2, 2, 3).leaky_relu(0.2));
            let layers = Layers::random(specs, Init::He, Seed(2), &compute).in_mode(Mode::Frozen);
            let inputs = [1, 2].map(|by| {
                let shape = [1, height / by, 2048 / by, 2];
                compute.tensor((0..shape.iter().product()).map(|_| rng.random()).collect(), shape)
            });
            let calls = Cell::new(0);
            let work = |[guide, coarser]: [Tensor<4>; 2]| {
                calls.set(calls.get() + 1);
                layers[1..].iter().fold(through_adding(&layers[..1], guide, coarser), |x, layer| layer.forward(x))
            };
            let found = values(in_strips(inputs.clone(), depth, work));
            assert!(calls.get() > 1);
            assert_eq!(found, values(work(inputs)));
        }
    }
}
