//! The settings of a convolution, and the shapes that follow from them.

use crate::border::Border;
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConvKind {
    /// Each output channel reads every input channel.
    Dense,
    /// Each channel has a filter of its own.
    Depthwise,
    /// The adjoint of a strided convolution: the output is `stride` times the input's size.
    Transposed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaddingMode {
    Zero,
    /// Mirrored about the edge pixel, which is not repeated.
    Reflect,
}

/// A square convolution over `[pictures, rows, columns, channels]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conv {
    pub kind: ConvKind,
    /// Channels in.
    pub inputs: usize,
    /// Channels out.
    pub outputs: usize,
    /// The side of the kernel.
    pub kernel: usize,
    pub stride: usize,
    /// Pixels added on each side.
    pub padding: usize,
    pub padding_mode: PaddingMode,
}

impl Conv {
    /// `[kernel row, kernel column, input, output]`, with one input if depthwise.
    pub fn weight_shape(&self) -> [usize; 4] {
        let inputs = if self.kind == ConvKind::Depthwise { 1 } else { self.inputs };
        [self.kernel, self.kernel, inputs, self.outputs]
    }

    /// The output's shape for an input of this one.
    ///
    /// # Panics
    /// If the channels differ, or the input is too small for the kernel or to be reflected.
    pub fn output_shape(&self, [pictures, rows, columns, channels]: [usize; 4]) -> [usize; 4] {
        assert_eq!(channels, self.inputs, "channels into {self:?}");
        [pictures, self.output_side(rows), self.output_side(columns), self.outputs]
    }

    /// As [`Conv::output_shape`].
    pub(crate) fn shape_after(&self, input: Shape) -> Shape {
        self.output_shape(input.into()).into()
    }

    fn output_side(&self, side: usize) -> usize {
        if self.kind == ConvKind::Transposed {
            return side * self.stride;
        }
        let padded_side = side + 2 * self.padding;
        let can_be_padded = self.padding_mode == PaddingMode::Zero || self.padding < side;
        assert!(can_be_padded && padded_side >= self.kernel, "{side} pixels are too few for {self:?}");
        (padded_side - self.kernel) / self.stride + 1
    }

    /// The shape of an input with its padding.
    pub(crate) fn padded_shape(&self, input: Shape) -> Shape {
        Shape { height: input.height + 2 * self.padding, width: input.width + 2 * self.padding, ..input }
    }

    pub(crate) fn border(&self) -> Border {
        match self.padding_mode {
            PaddingMode::Zero => Border::ZERO,
            PaddingMode::Reflect => Border { reflected: self.padding },
        }
    }
}
