//! Which inputs an output reads, along one axis.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// A convolution: output `o` reads the inputs from `o * stride - pad` on.
    Gather,
    /// Its adjoint: input `i` adds to the outputs from `i * stride - pad` on.
    Scatter,
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub direction: Direction,
    pub kernel: usize,
    pub stride: usize,
    pub pad: usize,
}

/// The pattern repeats every `inputs` inputs, with one output for each phase.
pub struct Axis {
    pub inputs: usize,
    /// The inputs that each output of the first repeat reads.
    pub phases: Vec<Range<isize>>,
}

impl Geometry {
    /// Each output reads the input at its own place.
    pub const POINTWISE: Geometry = Geometry { direction: Direction::Gather, kernel: 1, stride: 1, pad: 0 };

    /// The kernel's tap that joins these positions.
    pub fn tap(self, output: isize, input: isize) -> Option<usize> {
        let stride = self.stride as isize;
        let tap = if self.direction == Direction::Gather { input - output * stride } else { output - input * stride };
        usize::try_from(tap + self.pad as isize).ok().filter(|&tap| tap < self.kernel)
    }

    /// The first of the `kernel` outputs that input 0 reaches, in a scatter or with stride 1.
    pub fn first_reached(self) -> isize {
        let pad = self.pad as isize;
        if self.direction == Direction::Gather { pad + 1 - self.kernel as isize } else { -pad }
    }

    pub fn axis(self) -> Axis {
        let (outputs, inputs) = if self.direction == Direction::Gather { (1, self.stride) } else { (self.stride, 1) };
        let phase = |output| {
            let reach = (self.kernel + self.pad + self.stride) as isize;
            let mut read = (-reach..reach).filter(|&input| self.tap(output, input).is_some());
            let first = read.next().unwrap_or(0);
            first..read.next_back().unwrap_or(first) + 1
        };
        Axis { inputs, phases: (0..outputs as isize).map(phase).collect() }
    }
}

impl Axis {
    /// The inputs that these outputs read. The first is the first of a repeat.
    pub fn window(&self, outputs: Range<usize>) -> Range<isize> {
        let first = self.phases.iter().map(|phase| phase.start).min().unwrap_or(0);
        let end = self.phases.iter().map(|phase| phase.end).max().unwrap_or(0);
        let shift = |output: usize| (output / self.phases.len() * self.inputs) as isize;
        first + shift(outputs.start)..end + shift(outputs.end - 1)
    }
}
