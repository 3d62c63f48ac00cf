//! The shape of a convolution.

use crate::border::Border;

/// Added to a variance before its root is taken, as in PyTorch.
pub const NORM_EPSILON: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Dense,
    /// Each channel has a filter of its own.
    Depthwise,
    /// The adjoint of a strided convolution: the output is `stride` times the input's size.
    Transposed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    Zero,
    /// Mirrored about the edge pixel, which is not repeated.
    Reflect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    None,
    /// Negative values are multiplied by `slope`, from 0 (a plain ReLU) to 1.
    Relu {
        slope: f32,
    },
    Tanh,
}

/// A square convolution over `[pictures, rows, columns, channels]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conv {
    pub kind: Kind,
    /// Channels in.
    pub inputs: usize,
    /// Channels out.
    pub outputs: usize,
    pub kernel: usize,
    pub stride: usize,
    /// Pixels added on each side.
    pub pad: usize,
    pub padding: Padding,
}

impl Conv {
    /// `[kernel row, kernel column, input, output]`, with one input if depthwise.
    pub fn weight_shape(&self) -> [usize; 4] {
        [self.kernel, self.kernel, if self.kind == Kind::Depthwise { 1 } else { self.inputs }, self.outputs]
    }

    /// The output's shape for an input of this one.
    ///
    /// # Panics
    /// If the channels differ, or the input is too small for the kernel or to be reflected.
    pub fn output_shape(&self, [pictures, rows, columns, channels]: [usize; 4]) -> [usize; 4] {
        assert_eq!(channels, self.inputs, "channels into {self:?}");
        let output_size = |size: usize| {
            if self.kind == Kind::Transposed {
                return size * self.stride;
            }
            let reflects = self.padding == Padding::Zero || self.pad < size;
            assert!(reflects && size + 2 * self.pad >= self.kernel, "{size} pixels are too few for {self:?}");
            (size + 2 * self.pad - self.kernel) / self.stride + 1
        };
        [pictures, output_size(rows), output_size(columns), self.outputs]
    }

    pub(crate) fn border(&self) -> Border {
        Border { reflected: if self.padding == Padding::Reflect { self.pad } else { 0 } }
    }
}
