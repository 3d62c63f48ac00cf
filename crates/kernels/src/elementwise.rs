//! One loop for every pass that goes value by value with numbers that belong to channels.

use crate::simd::{MAX_LANES, Vector, Vectors};

/// One vector's numbers and sums stay in registers for this many periods.
const REPEATS: usize = 8;

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Values(&'a [f32]),
    /// What the output holds beforehand.
    Output,
}

/// `N` numbers for each channel, repeated over a *period* of pixels that fills whole vectors, so that any count of
/// channels runs at full width.
pub struct PerChannel<const N: usize> {
    channels: usize,
    numbers: [Vec<f32>; N],
}

impl<const N: usize> PerChannel<N> {
    pub fn new(numbers: [Vec<f32>; N]) -> Self {
        let channels = numbers[0].len();
        assert!(numbers.iter().all(|numbers| numbers.len() == channels));
        let pixels = MAX_LANES >> channels.trailing_zeros().min(MAX_LANES.trailing_zeros());
        PerChannel {
            channels,
            numbers: if pixels == 1 { numbers } else { numbers.map(|numbers| numbers.repeat(pixels)) },
        }
    }

    pub fn by_channel(&self) -> [&[f32]; N] {
        self.numbers.each_ref().map(|numbers| &numbers[..self.channels])
    }

    /// Calls `rule(numbers, operands)` over `len` values of whole pixels. It returns the output, if there is one, and
    /// `T` terms. Those are added up for each channel, and the sums are returned end to end.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn pass<S: Vectors, const I: usize, const T: usize>(
        &self,
        simd: S,
        (len, operands): (usize, [Operand; I]),
        out: Option<&mut [f32]>,
        rule: impl Fn([Vector<S>; N], [Vector<S>; I]) -> (Vector<S>, [Vector<S>; T]),
    ) -> Vec<f32> {
        let (lanes, zero, period) = (S::F32_LANES, Vector::zero(simd), self.numbers[0].len());
        let to = out.map(|out| out[..len].as_mut_ptr());
        let from = operands.map(|operand| match operand {
            Operand::Values(values) => values[..len].as_ptr(),
            Operand::Output => to.expect("there is an output").cast_const(),
        });
        let mut sums = vec![0.0; T * period];
        // Does `count` vectors that are a period apart, of each of which the first `$filled` lanes exist.
        macro_rules! run {
            ($start:expr, $phase:expr, $count:expr, $filled:expr) => {{
                let (mut own, mut added) = ([zero; N], [zero; T]);
                // SAFETY: the loops below name only lanes within `len`, to which the operands and the output were cut.
                // `new` makes the period whole vectors, so a vector from a phase lies within the numbers and the sums.
                // An operand may be the output, but no two of these slices are alive at once.
                unsafe {
                    for index in 0..N {
                        own[index] = Vector::read(simd, self.numbers[index].as_ptr().add($phase));
                    }
                    for at in (0..$count).map(|repeat| $start + $phase + repeat * period) {
                        let mut values = [zero; I];
                        for index in 0..I {
                            values[index] =
                                Vector::load_some(simd, std::slice::from_raw_parts(from[index].add(at), $filled));
                        }
                        let (value, terms) = rule(own, values);
                        for index in 0..T {
                            added[index] = added[index] + terms[index].first($filled);
                        }
                        if let Some(to) = to {
                            value.store_some(std::slice::from_raw_parts_mut(to.add(at), $filled));
                        }
                    }
                    for index in 0..T {
                        let sum = sums.as_mut_ptr().add(index * period + $phase);
                        (added[index] + Vector::read(simd, sum)).write(sum);
                    }
                }
            }};
        }
        let mut start = 0;
        while start + REPEATS * period <= len {
            for phase in (0..period / lanes).map(|vector| vector * lanes) {
                run!(start, phase, REPEATS, lanes);
            }
            start += REPEATS * period;
        }
        for start in (start..len).step_by(period) {
            for phase in (0..period.min(len - start)).step_by(lanes) {
                run!(start, phase, 1, lanes.min(len - start - phase));
            }
        }
        self.fold(sums)
    }

    /// From a sum for each repeated number to one for each channel.
    fn fold(&self, sums: Vec<f32>) -> Vec<f32> {
        let (channels, period) = (self.channels, self.numbers[0].len());
        if period == channels {
            return sums;
        }
        let of_term = |sums: &[f32]| {
            Vec::from_iter((0..channels).map(|channel| sums[channel..].iter().step_by(channels).sum::<f32>()))
        };
        sums.chunks(period).flat_map(of_term).collect()
    }
}
