//! One loop for every pass that goes value by value with numbers that belong to channels.

use crate::simd::{Vector, Vectors};

/// The widest vector.
const MAX_LANES: usize = 16;

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Values(&'a [f32]),
    /// What the output holds beforehand.
    Output,
    Zero,
}

/// `N` numbers for each channel, repeated over the fewest pixels that fill whole vectors, so that any count of channels
/// runs at full width.
pub struct PerChannel<const N: usize> {
    channels: usize,
    numbers: [Vec<f32>; N],
}

impl<const N: usize> PerChannel<N> {
    pub fn new(numbers: [&[f32]; N]) -> Self {
        let channels = numbers[0].len();
        let pixels = MAX_LANES >> channels.trailing_zeros().min(MAX_LANES.trailing_zeros());
        PerChannel { channels, numbers: numbers.map(|numbers| numbers.repeat(pixels)) }
    }

    /// Calls `rule(numbers, operands)` over `len` values of whole pixels. It returns the output, which is dropped if
    /// `out` is empty, and `T` terms, which are added up for each channel.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    pub fn pass<S: Vectors, const I: usize, const T: usize>(
        &self,
        simd: S,
        (len, operands): (usize, [Operand; I]),
        out: &mut [f32],
        rule: impl Fn([Vector<S>; N], [Vector<S>; I]) -> (Vector<S>, [Vector<S>; T]),
    ) -> [Vec<f32>; T] {
        let (lanes, zero) = (S::F32_LANES, Vector::zero(simd));
        let (period, whole) = (self.numbers[0].len() / lanes, len / lanes);
        let mut sums: [Vec<f32>; T] = std::array::from_fn(|_| vec![0.0; period * lanes]);
        // Over a few kilobytes, each vector of channels in turn keeps its numbers and sums in registers.
        let stretch = period * (128 / period).max(8);
        for start in (0..whole).step_by(stretch) {
            for phase in 0..period {
                let (numbers, mut totals) = (self.load(simd, phase * lanes), [zero; T]);
                let (mut at, end, out) = (start + phase, whole.min(start + stretch), S::as_mut_simd_f32s(out).0);
                while at < end {
                    let mut values = [zero; I];
                    for index in 0..I {
                        match operands[index] {
                            Operand::Values(from) => values[index].1 = S::as_simd_f32s(from).0[at],
                            Operand::Output => values[index].1 = out[at],
                            Operand::Zero => (),
                        }
                    }
                    let (value, terms) = rule(numbers, values);
                    for index in 0..T {
                        totals[index] = totals[index] + terms[index];
                    }
                    if let Some(out) = out.get_mut(at) {
                        *out = value.1;
                    }
                    at += period;
                }
                for index in 0..T {
                    let sum = &mut sums[index][phase * lanes..];
                    (totals[index] + Vector::load(simd, sum)).store(sum);
                }
            }
        }
        if len > whole * lanes {
            let (rest, phase) = (whole * lanes..len, whole % period * lanes);
            let (mut values, mut spilled) = ([zero; I], [0.0; MAX_LANES]);
            for index in 0..I {
                match operands[index] {
                    Operand::Values(from) => values[index].1 = simd.partial_load_f32s(&from[rest.clone()]),
                    Operand::Output => values[index].1 = simd.partial_load_f32s(&out[rest.clone()]),
                    Operand::Zero => (),
                }
            }
            let (value, terms) = rule(self.load(simd, phase), values);
            simd.partial_store_f32s(out.get_mut(rest.clone()).unwrap_or_default(), value.1);
            for index in 0..T {
                terms[index].store(&mut spilled);
                sums[index][phase..].iter_mut().zip(&spilled[..rest.len()]).for_each(|(sum, term)| *sum += term);
            }
        }
        sums.map(|sums| self.fold(sums))
    }

    #[inline(always)]
    fn load<S: Vectors>(&self, simd: S, at: usize) -> [Vector<S>; N] {
        let mut vectors = [Vector::zero(simd); N];
        for (vector, numbers) in vectors.iter_mut().zip(&self.numbers) {
            *vector = Vector::load(simd, &numbers[at..]);
        }
        vectors
    }

    /// From a sum for each repeated number to one for each channel.
    fn fold(&self, mut sums: Vec<f32>) -> Vec<f32> {
        let (first, repeats) = sums.split_at_mut(self.channels);
        for repeat in repeats.chunks(self.channels) {
            first.iter_mut().zip(repeat).for_each(|(sum, value)| *sum += value);
        }
        sums.truncate(self.channels);
        sums
    }
}
