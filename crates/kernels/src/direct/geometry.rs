//! Which inputs an output reads, along one axis.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// A convolution: output `o` reads the inputs from `o * stride - padding` on.
    Gather,
    /// Its adjoint: input `i` adds to the outputs from `i * stride - padding` on.
    Scatter,
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub direction: Direction,
    pub kernel: usize,
    pub stride: usize,
    pub padding: usize,
}

/// A pattern that repeats along an axis. One *period* has an output for each phase, and moves on by some inputs. A
/// gather has one phase and moves by `stride`; a scatter has `stride` phases and moves by one.
pub struct AxisPattern {
    pub inputs_per_period: usize,
    /// The inputs that each output of the first period reads. Those below zero are padding.
    pub phases: Vec<Range<isize>>,
}

impl Geometry {
    /// Each output reads the input at its own place.
    pub const POINTWISE: Geometry = Geometry { direction: Direction::Gather, kernel: 1, stride: 1, padding: 0 };

    /// The kernel's tap that joins these positions, if one does.
    pub fn tap(self, output: isize, input: isize) -> Option<usize> {
        let stride = self.stride as isize;
        let distance = match self.direction {
            Direction::Gather => input - output * stride,
            Direction::Scatter => output - input * stride,
        };
        usize::try_from(distance + self.padding as isize).ok().filter(|&tap| tap < self.kernel)
    }

    /// The first of the `kernel` outputs that input 0 reaches, in a scatter or with stride 1.
    pub fn first_reached(self) -> isize {
        let padding = self.padding as isize;
        match self.direction {
            Direction::Gather => padding + 1 - self.kernel as isize,
            Direction::Scatter => -padding,
        }
    }

    pub fn pattern(self) -> AxisPattern {
        match self.direction {
            Direction::Gather => AxisPattern { inputs_per_period: self.stride, phases: vec![self.inputs_of(0)] },
            Direction::Scatter => {
                let phases = (0..self.stride as isize).map(|output| self.inputs_of(output)).collect();
                AxisPattern { inputs_per_period: 1, phases }
            }
        }
    }

    /// The inputs that an output of the first period reads. If a stride longer than the kernel leaves it none, it gets
    /// input 0, whose weights will be zeros.
    fn inputs_of(self, output: isize) -> Range<isize> {
        let reach = (self.kernel + self.padding + self.stride) as isize;
        let mut inputs = (-reach..reach).filter(|&input| self.tap(output, input).is_some());
        let first = inputs.next().unwrap_or(0);
        let last = inputs.next_back().unwrap_or(first);
        first..last + 1
    }
}

impl AxisPattern {
    /// The inputs that the periods with these outputs read. The first output must start a period.
    pub fn window(&self, outputs: Range<usize>) -> Range<isize> {
        let period_start = |output: usize| (output / self.phases.len() * self.inputs_per_period) as isize;
        let end = self.phases.iter().map(|phase| phase.end).max().unwrap_or(0);
        self.first_input() + period_start(outputs.start)..end + period_start(outputs.end - 1)
    }

    /// How far into a window the inputs of this phase start.
    pub fn offset_in_window(&self, phase: usize) -> usize {
        (self.phases[phase].start - self.first_input()) as usize
    }

    /// How many of the first `outputs` are of this phase.
    pub fn outputs_of_phase(&self, phase: usize, outputs: usize) -> usize {
        outputs.saturating_sub(phase).div_ceil(self.phases.len())
    }

    /// The first input that the first period reads.
    fn first_input(&self) -> isize {
        self.phases.iter().map(|phase| phase.start).min().unwrap_or(0)
    }
}
