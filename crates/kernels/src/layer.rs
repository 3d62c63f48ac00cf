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
        tasks::map(pieces(&mut y, affines.len(), shape[3]), |(group, range, y)| {
            let z = convolved.as_ref().map_or(Operand::Output, |z| Operand::Values(&z[range.clone()]));
            affines[group].apply(z, addend_at(range.start), y);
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
        let mut of_z = tasks::unfilled(z.len());
        let sums = tasks::map(pieces(&mut of_z, affines.len(), channels), |(group, range, out)| {
            let out = if self.measures() { &mut [] } else { out };
            affines[group].backward(&z[range.clone()], &gradient[range], out).concat()
        });
        let sums: Vec<_> =
            sums.chunks(sums.len() / affines.len()).map(|parts| tasks::sum_parts(parts.into())).collect();

        let (mut scale, mut bias, mut finishers) = (vec![0.0; channels], vec![0.0; channels], Vec::new());
        let share = (channels * affines.len()) as f32 / z.len() as f32;
        for (group, (affine, sums)) in affines.iter().zip(&sums).enumerate() {
            let (mut slope, mut offset) = (Vec::new(), Vec::new());
            for (c, inverse) in self.standardiser(saved.statistics.get(group))[1].iter().enumerate() {
                let (plain, weighted, factor) = (sums[c], sums[channels + c] * inverse, affine.factors()[c]);
                bias[c] += plain;
                scale[c] += weighted;
                slope.push(-factor * weighted * inverse * share);
                offset.push(-factor * plain * share);
            }
            finishers.extend(self.measures().then(|| affine.backward_with(&slope, &offset)));
        }
        if self.measures() {
            tasks::map(pieces(&mut of_z, affines.len(), channels), |(group, range, out)| {
                finishers[group](&z[range.clone()], &gradient[range], out);
            });
        }
        let [input, weights] =
            self.filter.backward(self.weights, x, Maps::new(&of_z, shape), [wanted.input, wanted.weights]);
        Gradients { input, weights, scale, bias }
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

/// Cuts equal groups into pieces of whole pixels: each one's group, place and values.
fn pieces(
    values: &mut [f32],
    groups: usize,
    channels: usize,
) -> impl Iterator<Item = (usize, Range<usize>, &mut [f32])> {
    let (group_len, piece_len) = (values.len() / groups, PIECE_VALUES.next_multiple_of(16 * channels));
    values.chunks_mut(group_len).enumerate().flat_map(move |(group, values)| {
        values.chunks_mut(piece_len).enumerate().map(move |(piece, values)| {
            let start = group * group_len + piece * piece_len;
            (group, start..start + values.len(), values)
        })
    })
}
