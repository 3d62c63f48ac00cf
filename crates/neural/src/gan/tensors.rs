//! Pictures to tensors and back. A tensor is `[pictures, rows, columns, channels]`.

use crate::compute::{Compute, values};
use burn::tensor::Tensor;
use pareido_stimuli::field::Field;

pub const PICTURE_AXIS: usize = 0;
pub const ROW_AXIS: usize = 1;

/// A picture in a tensor's order: each pixel's channels lie together.
pub struct Interleaved<const CHANNELS: usize> {
    pub width: usize,
    pub height: usize,
    values: Vec<f32>,
}

impl<const CHANNELS: usize> Interleaved<CHANNELS> {
    /// From its pixels, row by row.
    pub fn new(width: usize, height: usize, pixels: Vec<[f32; CHANNELS]>) -> Self {
        Interleaved { width, height, values: pixels.into_flattened() }
    }

    /// From a batch of one picture.
    pub fn from_tensor(tensor: Tensor<4>) -> Self {
        let [_, height, width, _] = tensor.dims();
        Interleaved { width, height, values: values(tensor) }
    }

    pub fn pixels(&self) -> &[[f32; CHANNELS]] {
        self.values.as_chunks().0
    }

    pub fn channel(&self, channel: usize) -> Field {
        let values = self.pixels().iter().map(|pixel| pixel[channel]).collect();
        Field { width: self.width, height: self.height, values }
    }
}

/// Pictures as one batch. There is at least one, and all have one size.
pub fn stack<const CHANNELS: usize>(pictures: Vec<Interleaved<CHANNELS>>, compute: &Compute) -> Tensor<4> {
    let count = pictures.len();
    let mut pictures = pictures.into_iter();
    // The first picture's memory is taken over, so that a batch of one is not copied.
    let Interleaved { width, height, mut values } = pictures.next().expect("there is a picture");
    for picture in pictures {
        values.extend(picture.values);
    }
    compute.tensor(values, [count, height, width, CHANNELS])
}

/// A batch of one picture.
pub fn to_tensor<const CHANNELS: usize>(channels: &[Field; CHANNELS], compute: &Compute) -> Tensor<4> {
    let Field { width, height, .. } = channels[0];
    let pixels = (0..width * height).map(|pixel| channels.each_ref().map(|channel| channel.values[pixel]));
    stack(vec![Interleaved::new(width, height, pixels.collect())], compute)
}

/// The channels of a batch of one picture.
pub fn from_tensor<const CHANNELS: usize>(tensor: Tensor<4>) -> [Field; CHANNELS] {
    let picture = Interleaved::<CHANNELS>::from_tensor(tensor);
    std::array::from_fn(|channel| picture.channel(channel))
}
