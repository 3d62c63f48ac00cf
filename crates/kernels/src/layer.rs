//! Padding, convolution, norm and activation.

use crate::conv::{Activation, NORM_EPSILON};
use crate::filter::Filter;
use crate::groups::{Groups, Tally};
use crate::maps::Maps;
use crate::moments::Moments;
use crate::norm::{Addend, Affine};
use crate::stage::Stage;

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

/// `activation(norm(convolution(x)) * scale + bias)`.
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

impl Layer<'_> {
    /// The addend is added only if the stage is not left pending.
    pub(crate) fn forward(&self, x: Maps, addend: Addend, for_backward: bool) -> Stage {
        let shape = self.checked_output_shape(x);
        let is_plain = matches!(self.norm, Norm::None) && self.scale.is_none() && self.activation != Activation::Tanh;
        let output_tells = is_plain && (matches!(addend, Addend::None) || self.activation == Activation::None);
        let pending = |values, affines, statistics| Stage { values, shape, is_pending: true, affines, statistics };
        if matches!(self.norm, Norm::Instance | Norm::Batch) {
            let (z, statistics) = self.convolve_and_measure(x, shape);
            return pending(z, statistics.iter().map(|measured| self.affine(Some(measured))).collect(), statistics);
        }
        let affine = self.affine(None);
        if for_backward && !output_tells {
            return pending(self.filter.forward(self.weights, x, &|_, _| (), &[]), vec![affine], Vec::new());
        }
        let reads = if let Addend::Same(values) = addend { values } else { &[] };
        let y = self.filter.forward(self.weights, x, &|at, y| affine.apply_adding(None, (addend, at), y), reads);
        // A ReLU's output has the sign of its input, bias included.
        let affine = if for_backward { Layer { bias: None, ..*self }.affine(None) } else { affine };
        Stage { is_pending: false, ..pending(y, vec![affine], Vec::new()) }
    }

    pub(crate) fn checked_output_shape(&self, x: Maps) -> [usize; 4] {
        let conv = self.filter.conv;
        assert_eq!(self.weights.len(), conv.weight_shape().iter().product(), "weights of {conv:?}");
        let fixed =
            if let Norm::Fixed { mean, variance } = self.norm { [Some(mean), Some(variance)] } else { [None; 2] };
        let mut vectors = [self.scale, self.bias].into_iter().chain(fixed).flatten();
        assert!(vectors.all(|vector| vector.len() == conv.outputs), "a number for each channel of {conv:?}");
        conv.output_shape(x.shape)
    }

    fn convolve_and_measure(&self, x: Maps, shape: [usize; 4]) -> (Vec<f32>, Vec<[Vec<f32>; 2]>) {
        let groups = Groups { len: shape[usize::from(matches!(self.norm, Norm::Instance))..].iter().product() };
        let moments = Tally::new();
        let measure = |at, z: &mut [f32]| {
            for (_, whole, own) in groups.cut(at, z.len()) {
                moments.record(whole.start, Moments::of(self.filter.isa, &z[own], shape[3]));
            }
        };
        let z = self.filter.forward(self.weights, x, &measure, &[]);
        (z, moments.by_group(groups).iter().map(|parts| Moments::pool(parts)).collect())
    }

    fn affine(&self, measured: Option<&[Vec<f32>; 2]>) -> Affine {
        let all = |value| vec![value; self.filter.conv.outputs];
        let inverse =
            |variance: &[f32]| variance.iter().map(|variance| 1.0 / (variance + NORM_EPSILON).sqrt()).collect();
        let (mean, inverse) = match (measured, self.norm) {
            (Some([mean, variance]), _) => (mean.clone(), inverse(variance)),
            (None, Norm::Fixed { mean, variance }) => (mean.into(), inverse(variance)),
            _ => (all(0.0), all(1.0)),
        };
        Affine::new(
            self.filter.isa,
            self.activation,
            [mean, inverse],
            self.scale,
            self.bias.map_or_else(|| all(0.0), Vec::from),
        )
    }
}
