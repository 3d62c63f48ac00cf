//! Padding, convolution, norm, activation and a sum, with as few passes over memory as the norm allows.

use crate::conv::{Activation, NORM_EPSILON};
use crate::elementwise::Operand;
use crate::filter::Filter;
use crate::maps::Maps;
use crate::norm::{Affine, Moments};
use crate::tasks;
use std::ops::Range;
use std::sync::Mutex;

/// A task of a pass that goes value by value has about this many.
const PIECE_VALUES: usize = 32 << 10;

/// The backward pass cuts a large batch into shares of about this many outputs, and this many for each weight.
const SHARE_VALUES: usize = 128 << 10;
const SHARE_WEIGHTS: usize = 32;

/// Where the mean and the variance come from.
#[derive(Clone, Copy, Debug)]
pub enum Norm<'a> {
    None,
    /// Each picture's own.
    Instance,
    /// The batch's.
    Batch,
    Fixed {
        mean: &'a [f32],
        variance: &'a [f32],
    },
}

/// `activation(norm(convolution(x)) * scale + bias) + addend`.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// Made for these very `weights`.
    pub filter: &'a Filter,
    /// In [`crate::Conv::weight_shape`].
    pub weights: &'a [f32],
    pub norm: Norm<'a>,
    pub scale: Option<&'a [f32]>,
    pub bias: Option<&'a [f32]>,
    pub activation: Activation,
}

/// What the backward pass needs besides the input and the output.
#[derive(Debug, Default)]
pub struct Saved {
    /// The convolution's result, unless the output tells enough.
    convolved: Option<Vec<f32>>,
    /// The mean and the biased variance of each picture or of the batch, if the norm measured them.
    pub statistics: Vec<[Vec<f32>; 2]>,
}

/// Which of the costly gradients to compute.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub input: bool,
    pub weights: bool,
}

#[derive(Debug)]
pub struct Gradients {
    pub input: Option<Vec<f32>>,
    pub weights: Option<Vec<f32>>,
    pub scale: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Layer<'_> {
    /// The output, in [`crate::Conv::output_shape`]. Give `for_backward` if [`Layer::backward`] is to follow.
    ///
    /// # Panics
    /// If a slice has the wrong length.
    pub fn forward(&self, x: Maps, addend: Option<&[f32]>, for_backward: bool) -> (Vec<f32>, Saved) {
        let shape = self.checked_output_shape(x);
        let len = shape.iter().product();
        assert!(addend.is_none_or(|addend| addend.len() == len), "the addend has the output's shape");
        let addend_at = |at: usize| addend.map_or(Operand::Zero, |addend| Operand::Values(&addend[at..]));
        let is_plain = matches!(self.norm, Norm::None) && self.scale.is_none() && self.activation != Activation::Tanh;
        let output_tells = is_plain && (addend.is_none() || self.activation == Activation::None);
        let keeps = for_backward && !output_tells;
        if !keeps && !self.measures() {
            let affine = &self.affines(&[])[0];
            let y = self.filter.forward(self.weights, x, &|at, y| affine.apply(Operand::Output, addend_at(at), y));
            return (y, Saved::default());
        }
        let (z, statistics) = self.convolve_and_measure(x, shape);
        let affines = self.affines(&statistics);
        let (mut y, convolved) = if keeps { (tasks::unfilled(len), Some(z)) } else { (z, None) };
        let group_len = len / affines.len();
        tasks::map(with_places(pieces(0..len, group_len, shape[3]), &mut y), |(range, y)| {
            let z = convolved.as_ref().map_or(Operand::Output, |z| Operand::Values(&z[range.clone()]));
            affines[range.start / group_len].apply(z, addend_at(range.start), y);
        });
        (y, Saved { convolved, statistics })
    }

    /// From the `gradient` of the output `y`. The addend's gradient is that one unchanged.
    ///
    /// # Panics
    /// If a slice has the wrong length.
    pub fn backward(&self, x: Maps, y: &[f32], saved: &Saved, gradient: &[f32], wanted: Wanted) -> Gradients {
        let shape = self.checked_output_shape(x);
        let (channels, z) = (shape[3], saved.convolved.as_deref().unwrap_or(y));
        assert!([z, gradient].iter().all(|values| values.len() == shape.iter().product()), "the output's shape");
        // A ReLU's output has the sign of its input, bias included.
        let affines =
            Layer { bias: self.bias.filter(|_| saved.convolved.is_some()), ..*self }.affines(&saved.statistics);
        let group_len = z.len() / affines.len();
        // A norm that measures needs these sums before anything else. Otherwise they are taken on the way.
        let mut sums = Vec::new();
        if self.measures() {
            let ranges = pieces(0..z.len(), group_len, channels);
            sums = tasks::map(ranges, |at| {
                affines[at.start / group_len].backward(&z[at.clone()], &gradient[at], &mut []).concat()
            });
            sums = sums.chunks(sums.len() / affines.len()).map(|parts| tasks::sum_parts(parts.into())).collect();
        }
        let corrected = |(group, sums): (usize, &Vec<f32>)| {
            let [_, inverse] = self.standardiser(saved.statistics.get(group));
            affines[group].backward_measured(&inverse, sums, group_len / channels)
        };
        let measured: Vec<_> = sums.iter().enumerate().map(corrected).collect();

        // A few pictures at a time, so that the gradient of `z` never leaves the cache.
        let (picture_len, input_len) = (z.len() / shape[0], x.values.len() / shape[0]);
        let together = SHARE_VALUES.max(SHARE_WEIGHTS * self.weights.len()).div_ceil(picture_len);
        let together = if z.len() > 4 * SHARE_VALUES { together } else { shape[0] };
        let mut input = wanted.input.then(|| tasks::unfilled(x.values.len()));
        let mut outs = input.iter_mut().flat_map(|input| input.chunks_mut(together * input_len));
        let shares = (0..shape[0]).step_by(together).map(|first| (first..shape[0].min(first + together), outs.next()));
        let done = tasks::map(shares, |(pictures, of_input)| {
            let mut of_z = tasks::unfilled(pictures.len() * picture_len);
            let ranges = pieces(pictures.start * picture_len..pictures.end * picture_len, group_len, channels);
            let sums =
                tasks::map(with_places(ranges, &mut of_z), |(at, out)| match measured.get(at.start / group_len) {
                    Some(measured) => {
                        measured(&z[at.clone()], &gradient[at], out);
                        Vec::new()
                    }
                    None => affines[0].backward(&z[at.clone()], &gradient[at], out).concat(),
                });
            let of_z = Maps::new(&of_z, [pictures.len(), shape[1], shape[2], channels]);
            (
                tasks::sum_parts(sums),
                self.filter.backward(self.weights, [x.pictures(pictures), of_z], of_input, wanted.weights),
            )
        });
        drop(outs);
        let (unmeasured_sums, weights): (Vec<_>, Vec<_>) = done.into_iter().unzip();
        let sums = if self.measures() { sums } else { vec![tasks::sum_parts(unmeasured_sums)] };
        let [scale, bias] = self.scale_and_bias_gradients(&sums, saved);
        Gradients { input, weights: weights.into_iter().collect::<Option<_>>().map(tasks::sum_parts), scale, bias }
    }

    /// From each group's sums, as [`Affine::backward`] gives them.
    fn scale_and_bias_gradients(&self, sums: &[Vec<f32>], saved: &Saved) -> [Vec<f32>; 2] {
        let of_group = |(group, sums): (usize, &Vec<f32>)| {
            let [_, inverse] = self.standardiser(saved.statistics.get(group));
            let (plain, weighted) = sums.split_at(inverse.len());
            (weighted.iter().zip(inverse).map(|(sum, inverse)| sum * inverse).collect(), plain.to_vec())
        };
        let (scales, biases) = sums.iter().enumerate().map(of_group).unzip();
        [scales, biases].map(tasks::sum_parts)
    }

    fn checked_output_shape(&self, x: Maps) -> [usize; 4] {
        let conv = self.filter.conv;
        assert_eq!(self.weights.len(), conv.weight_shape().iter().product(), "weights of {conv:?}");
        let fixed =
            if let Norm::Fixed { mean, variance } = self.norm { [Some(mean), Some(variance)] } else { [None; 2] };
        let mut vectors = [self.scale, self.bias].into_iter().chain(fixed).flatten();
        assert!(vectors.all(|vector| vector.len() == conv.outputs), "a number for each channel of {conv:?}");
        conv.output_shape(x.shape)
    }

    fn measures(&self) -> bool {
        matches!(self.norm, Norm::Instance | Norm::Batch)
    }

    fn convolve_and_measure(&self, x: Maps, [pictures, .., channels]: [usize; 4]) -> (Vec<f32>, Vec<[Vec<f32>; 2]>) {
        if !self.measures() {
            return (self.filter.forward(self.weights, x, &|_, _| ()), Vec::new());
        }
        let parts = Mutex::new(Vec::new());
        let z = self.filter.forward(self.weights, x, &|at, z| {
            let moments = Moments::of(self.filter.isa, z, channels);
            parts.lock().expect("no task panicked").push((at, moments));
        });
        let mut parts = parts.into_inner().expect("no task panicked");
        parts.sort_unstable_by_key(|(at, _)| *at);
        let parts: Vec<_> = parts.into_iter().map(|(_, moments)| moments).collect();
        let groups = if matches!(self.norm, Norm::Instance) { pictures } else { 1 };
        (z, parts.chunks(parts.len() / groups).map(Moments::pool).collect())
    }

    /// The mean, and one over the deviation.
    fn standardiser(&self, measured: Option<&[Vec<f32>; 2]>) -> [Vec<f32>; 2] {
        let (mean, variance) = match (measured, self.norm) {
            (Some([mean, variance]), _) => (&mean[..], &variance[..]),
            (None, Norm::Fixed { mean, variance }) => (mean, variance),
            _ => return [0.0, 1.0].map(|value| vec![value; self.filter.conv.outputs]),
        };
        [mean.into(), variance.iter().map(|variance| 1.0 / (variance + NORM_EPSILON).sqrt()).collect()]
    }

    /// One for each group of pixels that shares its statistics.
    fn affines(&self, statistics: &[[Vec<f32>; 2]]) -> Vec<Affine> {
        let affine = |group| {
            let [mean, mut factor] = self.standardiser(statistics.get(group));
            factor.iter_mut().zip(self.scale.unwrap_or_default()).for_each(|(factor, scale)| *factor *= scale);
            let bias = self.bias.map_or_else(|| vec![0.0; mean.len()], Vec::from);
            Affine::new(self.filter.isa, self.activation, [mean, factor, bias])
        };
        (0..statistics.len().max(1)).map(affine).collect()
    }
}

/// Cuts a range into pieces of whole pixels, none of which is in two groups.
fn pieces(range: Range<usize>, group_len: usize, channels: usize) -> impl Iterator<Item = Range<usize>> {
    let (piece_len, mut start) = (PIECE_VALUES.next_multiple_of(16 * channels), range.start);
    std::iter::from_fn(move || {
        let piece = start..(start + piece_len).min((start + 1).next_multiple_of(group_len)).min(range.end);
        start = piece.end;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// Gives each piece its part of `values`, in order.
fn with_places(
    pieces: impl Iterator<Item = Range<usize>>,
    mut values: &mut [f32],
) -> impl Iterator<Item = (Range<usize>, &mut [f32])> {
    pieces.map_while(move |piece| Some((piece.clone(), values.split_off_mut(..piece.len())?)))
}
