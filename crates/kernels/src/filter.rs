//! A convolution's algorithm, and its weights as that algorithm wants them.

use crate::blank::write_vector;
use crate::border::Border;
use crate::buffers::Buffer;
use crate::conv::{Conv, Kind, Padding};
use crate::depthwise;
use crate::direct::{Direct, Direction, Geometry, Padded, weight_gradient};
use crate::maps::{Finish, Maps, Output, value_count};
use crate::matrix::{Matrix, transpose_each};
use crate::panel::{Format, Panel};
use crate::pointwise;
use crate::simd::Isa;
use crate::tasks;
use crate::winograd::{Columns, Winograd};
use std::sync::OnceLock;

/// With fewer channels in or out, Winograd's transforms cost more than they save.
const WINOGRAD_CHANNELS: usize = 16;
/// Converting to 16 bits pays from this many channels (Winograd) or products per input (direct).
const I16_CHANNELS: usize = 32;
const BF16_PRODUCTS: usize = 48;

/// Serves one value of the weights: they are rearranged on first use and kept. Make a new one when they change.
pub struct Filter {
    pub(crate) conv: Conv,
    pub(crate) isa: Isa,
    algorithm: Algorithm,
}

/// Weights are kept for the forward pass and for the input's gradient.
enum Algorithm {
    Depthwise,
    Pointwise([OnceLock<Vec<Panel>>; 2]),
    Winograd(Winograd, [OnceLock<Columns>; 2]),
    Direct(Format, Box<[OnceLock<Direct>; 2]>),
}

impl Filter {
    /// With `mixed`, products are of 16-bit numbers where `isa` makes that quicker.
    ///
    /// # Panics
    /// If a depthwise convolution is not 3×3 with stride 1 or 2 and a border of one zero, or a transposed one reflects.
    pub fn new(conv: Conv, isa: Isa, mixed: bool) -> Filter {
        let Conv { kind, inputs, outputs, kernel, stride, pad, padding } = conv;
        let mixed = mixed && isa.has_16_bit_products();
        let both =
            |fewest: usize, multiple| [inputs, outputs].iter().all(|&n| n >= fewest && n.is_multiple_of(multiple));
        assert!(padding == Padding::Zero || kind == Kind::Dense, "{conv:?} cannot reflect");
        let algorithm = if kind == Kind::Depthwise {
            assert!((kernel, pad, inputs) == (3, 1, outputs) && matches!(stride, 1 | 2), "{conv:?} is not supported");
            Algorithm::Depthwise
        } else if (kind, kernel, stride, pad) == (Kind::Dense, 1, 1, 0) {
            Algorithm::Pointwise(Default::default())
        } else if (kind, kernel, stride, pad) == (Kind::Dense, 3, 1, 1) && both(WINOGRAD_CHANNELS, 4) {
            let format = if mixed && both(I16_CHANNELS, 16) { Format::I16 } else { Format::F32 };
            Algorithm::Winograd(Winograd { isa, format, border: conv.border(), inputs, outputs }, Default::default())
        } else {
            let pays = kernel > 1 && kernel * kernel * inputs.min(outputs) >= BF16_PRODUCTS;
            Algorithm::Direct(if mixed && pays { Format::Bf16 } else { Format::F32 }, Default::default())
        };
        Filter { conv, isa, algorithm }
    }

    pub(crate) fn forward(&self, weights: &[f32], x: Maps, finish: Finish, finish_reads: &[f32]) -> Vec<f32> {
        let shape = self.conv.output_shape(x.shape);
        let (y, ()) = write_vector(value_count(shape), |values| {
            self.convolve(weights, x, Output { values, shape, finish, finish_reads });
        });
        y
    }

    fn convolve(&self, weights: &[f32], x: Maps, out: Output) {
        let Filter { conv, isa, .. } = *self;
        let channels = [conv.inputs, conv.outputs];
        match &self.algorithm {
            Algorithm::Depthwise => depthwise::forward(isa, conv.stride, weights, x, out),
            Algorithm::Pointwise([kept, _]) => {
                let pack = || Panel::pack_all(isa, Format::F32, Matrix::new(weights, conv.outputs), Buffer::shared);
                pointwise::forward(isa, &keep(kept, pack)[..], x, out);
            }
            Algorithm::Winograd(winograd, [kept, _]) => {
                winograd.forward(keep(kept, || winograd.transform_weights(weights, channels)), x, out);
            }
            Algorithm::Direct(format, kept) => {
                let direction = if conv.kind == Kind::Transposed { Direction::Scatter } else { Direction::Gather };
                let geometry = Geometry { direction, kernel: conv.kernel, stride: conv.stride, pad: conv.pad };
                keep(&kept[0], || Direct::new(isa, *format, geometry, weights, channels)).apply(x, conv.border(), out);
            }
        }
    }

    /// Writes the input's gradient if given a place for it, and returns the weights' if wanted.
    pub(crate) fn backward(
        &self,
        weights: &[f32],
        [x, gradient]: [Maps; 2],
        of_input: Option<Output>,
        wants_weights: bool,
    ) -> Option<Vec<f32>> {
        let Filter { conv, isa, .. } = *self;
        match &self.algorithm {
            _ if of_input.is_none() && !wants_weights => None,
            Algorithm::Depthwise => {
                let both = |out: Output| depthwise::backward(isa, conv.stride, weights, x, gradient, out);
                let of_weights = match of_input {
                    Some(out) => both(out),
                    // The pass writes the input's gradient even if nobody wants it.
                    None => write_vector(x.shape.iter().product(), |blank| both(Output::plain(blank, x.shape))).1,
                };
                wants_weights.then_some(of_weights)
            }
            Algorithm::Pointwise([_, kept]) => {
                let pack = || {
                    Panel::pack_all(
                        isa,
                        Format::F32,
                        Matrix::new(&self.transposed(weights), conv.inputs),
                        Buffer::shared,
                    )
                };
                pointwise::backward(isa, of_input.map(|out| (&keep(kept, pack)[..], out)), wants_weights, x, gradient)
            }
            Algorithm::Winograd(winograd, [_, kept]) => {
                let transform = || winograd.transform_weights(&self.transposed(weights), [conv.outputs, conv.inputs]);
                let both = |of_input: Option<_>, wants_weights| {
                    winograd.backward(of_input.map(|out| (keep(kept, transform), out)), wants_weights, x, gradient)
                };
                // The two gradients share some work, unless there is too little to keep two threads busy.
                if wants_weights && of_input.is_some() && winograd.is_one_task(x) {
                    tasks::join(|| both(of_input, false), || both(None, true)).1
                } else {
                    both(of_input, wants_weights)
                }
            }
            Algorithm::Direct(format, kept) => {
                let of_input = || of_input.map(|out| self.input_gradient((*format, &kept[1]), weights, gradient, out));
                tasks::join(of_input, || wants_weights.then(|| self.weight_gradient(*format, x, gradient))).1
            }
        }
    }

    fn transposed(&self, weights: &[f32]) -> Buffer {
        transpose_each(self.isa, weights, [self.conv.inputs, self.conv.outputs])
    }

    /// The input's shape once it is padded.
    fn padded(&self, [pictures, rows, columns, channels]: [usize; 4]) -> [usize; 4] {
        let padded = |size| size + 2 * self.conv.pad;
        [pictures, padded(rows), padded(columns), channels]
    }

    fn input_gradient(
        &self,
        (format, kept): (Format, &OnceLock<Direct>),
        weights: &[f32],
        gradient: Maps,
        out: Output,
    ) {
        let Filter { conv, isa, .. } = *self;
        let direction = if conv.kind == Kind::Transposed { Direction::Gather } else { Direction::Scatter };
        // Where a pixel appears more than once, the padded input's gradient comes first.
        let folds = conv.border() != Border::ZERO;
        let geometry =
            Geometry { direction, kernel: conv.kernel, stride: conv.stride, pad: if folds { 0 } else { conv.pad } };
        let direct =
            keep(kept, || Direct::new(isa, format, geometry, &self.transposed(weights), [conv.outputs, conv.inputs]));
        if !folds {
            return direct.apply(gradient, Border::ZERO, out);
        }
        let shape = self.padded(out.shape);
        let (padded, ()) = write_vector(shape.iter().product(), |blank| {
            direct.apply(gradient, Border::ZERO, Output::plain(blank, shape));
        });
        conv.border().fold(isa, Maps::new(&padded, shape), conv.pad, out);
    }

    fn weight_gradient(&self, format: Format, x: Maps, gradient: Maps) -> Vec<f32> {
        let (Conv { kind, inputs, outputs, kernel, stride, pad, .. }, isa) = (self.conv, self.isa);
        let size = |shape: [usize; 4]| [shape[1], shape[2]];
        let padded = Padded { maps: x, border: self.conv.border(), pad };
        if kind == Kind::Transposed {
            let patches = (Padded { pad, ..Padded::whole(gradient) }, kernel, stride);
            transpose_each(
                isa,
                &weight_gradient(isa, format, patches, (Padded::whole(x), size(x.shape))),
                [outputs, inputs],
            )
            .to_vec()
        } else if stride == 1 && 2 * outputs <= isa.lanes().min(inputs) {
            // Few outputs would leave vectors half empty, so the roles are swapped, which turns the kernel round.
            let patches = (Padded { pad: kernel - 1, ..Padded::whole(gradient) }, kernel, 1);
            let turned = weight_gradient(isa, format, patches, (padded, size(self.padded(x.shape))));
            transpose_each(isa, &turned.rchunks(inputs * outputs).collect::<Vec<_>>().concat(), [outputs, inputs])
                .to_vec()
        } else {
            weight_gradient(isa, format, (padded, kernel, stride), (Padded::whole(gradient), size(gradient.shape)))
        }
    }
}

impl std::fmt::Debug for Filter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.conv.fmt(formatter)
    }
}

/// Holds no lock while it makes the value: a thread that waits for others may take up a job that needs the same one.
fn keep<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
