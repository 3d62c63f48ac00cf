//! One loop for every pass that goes value by value with numbers that belong to channels.

use crate::simd::{Vector, Vectors};

/// The widest vector.
const MAX_LANES: usize = 16;
/// The fewest values in a period, so that a sum is stored well before it is added to again.
const MIN_PERIOD: usize = 128;

/// One vector, within one cache line.
#[repr(align(64))]
struct Line([f32; MAX_LANES]);

static ZEROS: Line = Line([0.0; MAX_LANES]);

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Values(&'a [f32]),
    /// What the output holds beforehand.
    Output,
    Zero,
}

/// `N` numbers for each channel, repeated over a *period* of pixels that fills whole vectors, so that any count of
/// channels runs at full width.
pub struct PerChannel<const N: usize> {
    channels: usize,
    numbers: [Vec<f32>; N],
}

impl<const N: usize> PerChannel<N> {
    pub fn new(numbers: [&[f32]; N]) -> Self {
        let channels = numbers[0].len();
        assert!(numbers.iter().all(|numbers| numbers.len() == channels));
        let filling = MAX_LANES >> channels.trailing_zeros().min(MAX_LANES.trailing_zeros());
        let pixels = MIN_PERIOD.div_ceil(channels).next_multiple_of(filling);
        PerChannel { channels, numbers: numbers.map(|numbers| numbers.repeat(pixels)) }
    }

    /// Calls `rule(numbers, operands)` over `len` values of whole pixels. It returns the output, which is dropped if
    /// `out` is empty, and `T` terms, which are added up for each channel.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn pass<S: Vectors, const I: usize, const T: usize>(
        &self,
        simd: S,
        (len, operands): (usize, [Operand; I]),
        out: &mut [f32],
        rule: impl Fn([Vector<S>; N], [Vector<S>; I]) -> (Vector<S>, [Vector<S>; T]),
    ) -> [Vec<f32>; T] {
        let (lanes, zero, period) = (S::F32_LANES, Vector::zero(simd), self.numbers[0].len());
        let (whole, Line(dropped)) = (len / lanes * lanes, &mut Line([0.0; MAX_LANES]));
        let (out, last_out) = if out.is_empty() { Default::default() } else { out[..len].split_at_mut(whole) };
        // Each place is a start and a mask for offsets. With a mask of 0, one vector stands for them all.
        let to = if out.is_empty() { (dropped.as_mut_ptr(), 0) } else { (out.as_mut_ptr(), usize::MAX) };
        let from = operands.map(|operand| match operand {
            Operand::Values(values) => (values[..len].as_ptr(), usize::MAX),
            Operand::Output => (to.0.cast_const(), to.1),
            Operand::Zero => (ZEROS.0.as_ptr(), 0),
        });
        let mut totals: [Vec<f32>; T] = std::array::from_fn(|_| vec![0.0; period]);
        let (numbers, sums) =
            (self.numbers.each_ref().map(|own| own.as_ptr()), totals.each_mut().map(|sums| sums.as_mut_ptr()));
        let mut phase = 0;
        for at in (0..whole / lanes).map(|vector| vector * lanes) {
            // SAFETY: a vector from `at` lies within `len`, and one from `phase` within the period.
            unsafe {
                let (mut own, mut values) = ([zero; N], [zero; I]);
                for index in 0..N {
                    own[index] = Vector::read(simd, numbers[index].add(phase));
                }
                for index in 0..I {
                    values[index] = Vector::read(simd, from[index].0.add(at & from[index].1));
                }
                let (value, terms) = rule(own, values);
                for index in 0..T {
                    (terms[index] + Vector::read(simd, sums[index].add(phase))).write(sums[index].add(phase));
                }
                value.write(to.0.add(at & to.1));
            }
            phase = if phase + lanes == period { 0 } else { phase + lanes };
        }
        if len > whole {
            let (mut own, mut values) = ([zero; N], [zero; I]);
            for index in 0..N {
                own[index] = Vector::load(simd, &self.numbers[index][phase..]);
            }
            for index in 0..I {
                values[index].1 = simd.partial_load_f32s(match operands[index] {
                    Operand::Values(values) => &values[whole..len],
                    Operand::Output => last_out,
                    Operand::Zero => &[],
                });
            }
            let (value, terms) = rule(own, values);
            simd.partial_store_f32s(last_out, value.1);
            for index in 0..T {
                terms[index].store(dropped);
                totals[index][phase..].iter_mut().zip(&dropped[..len - whole]).for_each(|(sum, term)| *sum += term);
            }
        }
        totals.map(|sums| self.fold(sums))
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
