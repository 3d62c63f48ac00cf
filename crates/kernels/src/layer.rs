//! One layer: padding, convolution, norm and activation.

use crate::activation::Activation;
use crate::filter::Filter;
use crate::maps::Maps;
use crate::norm::{Addend, Affine, Moments, NormGroups, Operand, PieceResults, Standardisation};
use crate::output::Epilogue;
use crate::shape::Shape;
use crate::stage::Stage;

/// Where a norm's mean and variance come from.
#[derive(Clone, Copy, Debug)]
pub enum NormKind<'a> {
    None,
    /// They are measured on each picture.
    Instance,
    /// They are measured on the batch.
    Batch,
    Fixed {
        mean: &'a [f32],
        variance: &'a [f32],
    },
}

/// `activation(norm(convolution(x)) * scale + bias)`.
#[derive(Clone, Copy, Debug)]
pub struct FusedLayer<'a> {
    /// Made for these very `weights`.
    pub filter: &'a Filter,
    /// In [`crate::Conv::weight_shape`].
    pub weights: &'a [f32],
    pub norm: NormKind<'a>,
    pub scale: Option<&'a [f32]>,
    pub bias: Option<&'a [f32]>,
    pub activation: Activation,
}

impl FusedLayer<'_> {
    /// The addend is added only if the stage is not left pending.
    pub(crate) fn forward(&self, x: Maps, addend: Addend, for_backward: bool) -> Stage {
        let shape = self.checked_output_shape(x);
        match self.norm {
            NormKind::Instance => self.convolve_and_measure(x, shape, NormGroups { len: shape.picture_len() }),
            NormKind::Batch => self.convolve_and_measure(x, shape, NormGroups { len: shape.len() }),
            _ if for_backward && self.backward_needs_z(addend) => self.convolve_only(x, shape),
            _ => self.convolve_and_activate(x, shape, addend, for_backward),
        }
    }

    /// # Panics
    /// If a slice has the wrong length, or `x` does not suit the convolution.
    pub(crate) fn checked_output_shape(&self, x: Maps) -> Shape {
        let conv = self.filter.conv;
        assert_eq!(self.weights.len(), conv.weight_shape().iter().product(), "weights of {conv:?}");

        let check = |numbers: &[f32]| assert!(numbers.len() == conv.outputs, "a number for each channel of {conv:?}");
        for numbers in [self.scale, self.bias].into_iter().flatten() {
            check(numbers);
        }
        if let NormKind::Fixed { mean, variance } = self.norm {
            check(mean);
            check(variance);
        }
        conv.shape_after(x.shape)
    }

    /// Whether the output alone is too little for the backward pass. With no norm and no scale, that pass needs only
    /// the sign of a ReLU's input. The output has the same sign, unless something was added to it.
    fn backward_needs_z(&self, addend: Addend) -> bool {
        if !matches!(self.norm, NormKind::None) || self.scale.is_some() {
            return true;
        }
        match self.activation {
            Activation::None => false,
            Activation::Relu { .. } => !matches!(addend, Addend::None),
            Activation::Tanh => true,
        }
    }

    /// A pending stage, with the statistics of each group.
    fn convolve_and_measure(&self, x: Maps, shape: Shape, groups: NormGroups) -> Stage {
        let moments = PieceResults::new();
        let measure = |start, z: &mut [f32]| {
            for part in groups.cut(start, z.len()) {
                moments.record(part.in_maps.start, Moments::of(self.filter.isa, &z[part.in_piece], shape.channels));
            }
        };
        let z = self.filter.forward(self.weights, x, Epilogue { run: &measure, reads: &[] });

        let mut statistics = Vec::new();
        let mut affines = Vec::new();
        for pieces in moments.by_group(groups) {
            let pooled = Moments::pool(&pieces);
            affines.push(self.affine(Standardisation::new(&pooled.mean, &pooled.variance)));
            statistics.push(pooled);
        }
        Stage { values: z, shape, is_pending: true, affines, statistics }
    }

    /// A pending stage, for a norm that is not measured.
    fn convolve_only(&self, x: Maps, shape: Shape) -> Stage {
        let z = self.filter.forward(self.weights, x, Epilogue::NONE);
        Stage { values: z, shape, is_pending: true, affines: vec![self.fixed_affine()], statistics: Vec::new() }
    }

    /// A stage that holds the output, with the addend added.
    fn convolve_and_activate(&self, x: Maps, shape: Shape, addend: Addend, for_backward: bool) -> Stage {
        let affine = self.fixed_affine();
        let activate = |start, y: &mut [f32]| affine.forward_adding(Operand::Output, addend, start, y);
        let reads = if let Addend::SameSize(values) = addend { values } else { &[] };
        let y = self.filter.forward(self.weights, x, Epilogue { run: &activate, reads });

        // The backward pass reads the output in place of `z`, and the output has the bias in it already.
        let affine = if for_backward { FusedLayer { bias: None, ..*self }.fixed_affine() } else { affine };
        Stage { values: y, shape, is_pending: false, affines: vec![affine], statistics: Vec::new() }
    }

    /// For a norm that is not measured.
    fn fixed_affine(&self) -> Affine {
        self.affine(match self.norm {
            NormKind::Fixed { mean, variance } => Standardisation::new(mean, variance),
            _ => Standardisation::identity(self.filter.conv.outputs),
        })
    }

    fn affine(&self, standardisation: Standardisation) -> Affine {
        Affine::new(self.filter.isa, self.activation, standardisation, self.scale, self.bias)
    }
}
