//! How one direction of a convolution is laid out as matrix products.

use super::geometry::{AxisPattern, Direction, Geometry};
use super::spread::Spread;
use crate::border::Border;
use crate::conv::{Conv, ConvKind};
use crate::product::NumberFormat;
use crate::simd::Isa;

pub struct DirectLayout {
    pub isa: Isa,
    pub format: NumberFormat,
    pub geometry: Geometry,
    /// The channels that it reads. For an input's gradient, those are the convolution's outputs.
    pub inputs: usize,
    /// The channels that it writes.
    pub outputs: usize,
    pub rows: AxisPattern,
    pub columns: AxisPattern,
    pub spread: Option<Spread>,
}

/// The outputs that use the same part of the kernel: one phase of the rows, and one of the columns.
#[derive(Clone, Copy)]
pub struct Phase {
    pub row: usize,
    pub column: usize,
}

impl DirectLayout {
    /// For the convolution itself.
    pub fn forward(isa: Isa, format: NumberFormat, conv: Conv) -> DirectLayout {
        let direction = if conv.kind == ConvKind::Transposed { Direction::Scatter } else { Direction::Gather };
        let geometry = Geometry { direction, kernel: conv.kernel, stride: conv.stride, padding: conv.padding };
        DirectLayout::new(isa, format, geometry, conv.inputs, conv.outputs)
    }

    /// For the gradient of its input or, if it reflects, of its padded input.
    pub fn backward(isa: Isa, format: NumberFormat, conv: Conv) -> DirectLayout {
        let direction = if conv.kind == ConvKind::Transposed { Direction::Gather } else { Direction::Scatter };
        let padding = if conv.border() == Border::ZERO { conv.padding } else { 0 };
        let geometry = Geometry { direction, kernel: conv.kernel, stride: conv.stride, padding };
        DirectLayout::new(isa, format, geometry, conv.outputs, conv.inputs)
    }

    fn new(isa: Isa, format: NumberFormat, geometry: Geometry, inputs: usize, outputs: usize) -> DirectLayout {
        let spread = Spread::if_quicker(isa, geometry, outputs);
        let rows = geometry.pattern();
        // A spread product takes each column of the input by itself.
        let columns = if spread.is_some() { Geometry::POINTWISE.pattern() } else { geometry.pattern() };
        DirectLayout { isa, format, geometry, inputs, outputs, rows, columns, spread }
    }

    /// Row by row.
    pub fn phases(&self) -> impl Iterator<Item = Phase> {
        let columns = self.columns.phases.len();
        (0..self.rows.phases.len() * columns).map(move |index| Phase { row: index / columns, column: index % columns })
    }

    /// The columns of the product.
    pub fn product_width(&self) -> usize {
        self.spread.map_or(self.outputs, |spread| spread.share_len)
    }
}
