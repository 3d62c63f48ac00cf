//! One loop for every pass that goes value by value, with numbers that belong to channels.

#![allow(unsafe_code)]

use crate::simd::{MAX_LANES, Vector, Vectors};

/// One vector's numbers and sums stay in registers for this many periods.
const PERIODS_AT_ONCE: usize = 8;

/// What a pass reads.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Values(&'a [f32]),
    /// What the output holds beforehand.
    Output,
}

/// `N` numbers for each channel, repeated over a *period*: the fewest pixels that fill whole vectors. So any count of
/// channels runs at full width.
pub struct PerChannel<const N: usize> {
    channels: usize,
    /// Each is one period long.
    numbers: [Vec<f32>; N],
}

impl<const N: usize> PerChannel<N> {
    pub fn new(numbers: [Vec<f32>; N]) -> Self {
        let channels = numbers[0].len();
        assert!(numbers.iter().all(|numbers| numbers.len() == channels));
        // `MAX_LANES` is a power of two, and this divides it by its greatest common divisor with `channels`.
        let period_pixels = MAX_LANES >> channels.trailing_zeros().min(MAX_LANES.trailing_zeros());
        let numbers = if period_pixels == 1 { numbers } else { numbers.map(|numbers| numbers.repeat(period_pixels)) };
        PerChannel { channels, numbers }
    }

    /// As they were given.
    pub fn by_channel(&self) -> [&[f32]; N] {
        self.numbers.each_ref().map(|numbers| &numbers[..self.channels])
    }

    /// The values in a period.
    #[inline(always)]
    fn period(&self) -> usize {
        self.numbers[0].len()
    }

    /// Calls `rule(numbers, operands)` on each vector of `len` values, which are whole pixels.
    ///
    /// The rule returns a value for `out`, which is dropped if there is no `out`, and `TERMS` terms. Those are added up
    /// for each channel, and the sums are returned as `[term, channel]`.
    #[inline(always)]
    pub fn pass<S: Vectors, const OPERANDS: usize, const TERMS: usize>(
        &self,
        simd: S,
        len: usize,
        operands: [Operand; OPERANDS],
        out: Option<&mut [f32]>,
        rule: impl Fn([Vector<S>; N], [Vector<S>; OPERANDS]) -> (Vector<S>, [Vector<S>; TERMS]),
    ) -> Vec<f32> {
        let lanes = S::F32_LANES;
        let period = self.period();
        let out = out.map(|out| out[..len].as_mut_ptr());
        let operands = operands.map(|operand| match operand {
            Operand::Values(values) => values[..len].as_ptr(),
            Operand::Output => out.expect("there is an output").cast_const(),
        });
        let mut sums = vec![0.0; TERMS * period];
        let pass = Pass { simd, numbers: &self.numbers, period, operands, out, sums: sums.as_mut_ptr(), rule };

        // Several whole periods at a time, while there are that many.
        let mut start = 0;
        while start + PERIODS_AT_ONCE * period <= len {
            for phase in (0..period / lanes).map(|vector| vector * lanes) {
                // SAFETY: these periods lie within `len`, to which the operands and the output were cut.
                unsafe { pass.run(start, phase, PERIODS_AT_ONCE, lanes) };
            }
            start += PERIODS_AT_ONCE * period;
        }

        // Then one vector at a time, of which the last may be partial.
        for start in (start..len).step_by(period) {
            for phase in (0..period.min(len - start)).step_by(lanes) {
                let filled_lanes = lanes.min(len - start - phase);
                // SAFETY: the filled lanes lie within `len`.
                unsafe { pass.run(start, phase, 1, filled_lanes) };
            }
        }
        self.sum_by_channel(sums)
    }

    /// From `[term, value of a period]` to `[term, channel]`.
    fn sum_by_channel(&self, sums: Vec<f32>) -> Vec<f32> {
        if self.period() == self.channels {
            return sums;
        }
        let mut by_channel = Vec::new();
        for term in sums.chunks(self.period()) {
            for channel in 0..self.channels {
                by_channel.push(term[channel..].iter().step_by(self.channels).sum());
            }
        }
        by_channel
    }
}

/// A pass in progress. It holds pointers, because an operand may be the output.
struct Pass<'a, S, Rule, const N: usize, const OPERANDS: usize> {
    simd: S,
    numbers: &'a [Vec<f32>; N],
    /// A whole number of vectors.
    period: usize,
    operands: [*const f32; OPERANDS],
    out: Option<*mut f32>,
    /// `[term, value of a period]`.
    sums: *mut f32,
    rule: Rule,
}

impl<S: Vectors, Rule, const N: usize, const OPERANDS: usize> Pass<'_, S, Rule, N, OPERANDS> {
    /// Does the vector at offset `phase` of each of `periods` periods from offset `start`. Only the first
    /// `filled_lanes` of each vector exist.
    ///
    /// # Safety
    /// Those lanes must lie within the operands and the output, and `phase` must start a vector of the period.
    #[inline(always)]
    unsafe fn run<const TERMS: usize>(&self, start: usize, phase: usize, periods: usize, filled_lanes: usize)
    where
        Rule: Fn([Vector<S>; N], [Vector<S>; OPERANDS]) -> (Vector<S>, [Vector<S>; TERMS]),
    {
        let simd = self.simd;
        let zero = Vector::zero(simd);
        let mut numbers = [zero; N];
        for index in 0..N {
            // SAFETY: the vector at `phase` lies within a period, which is the length of the numbers.
            numbers[index] = unsafe { Vector::read(simd, self.numbers[index].as_ptr().add(phase)) };
        }

        let mut new_sums = [zero; TERMS];
        for offset in (0..periods).map(|repeat| start + phase + repeat * self.period) {
            let mut operands = [zero; OPERANDS];
            for index in 0..OPERANDS {
                // SAFETY: the caller guarantees the lanes. The slice is not used once the output is borrowed below.
                let values = unsafe { std::slice::from_raw_parts(self.operands[index].add(offset), filled_lanes) };
                operands[index] = Vector::load_partial(simd, values);
            }

            let (value, terms) = (self.rule)(numbers, operands);
            for term in 0..TERMS {
                new_sums[term] = new_sums[term] + terms[term].keep_first(filled_lanes);
            }
            if let Some(out) = self.out {
                // SAFETY: the caller guarantees the lanes, and no other slice of them is in use.
                value.store_partial(unsafe { std::slice::from_raw_parts_mut(out.add(offset), filled_lanes) });
            }
        }

        for term in 0..TERMS {
            // SAFETY: the sums have a period for each term, and the vector at `phase` lies within a period.
            unsafe {
                let sum = self.sums.add(term * self.period + phase);
                (new_sums[term] + Vector::read(simd, sum)).write(sum);
            }
        }
    }
}
