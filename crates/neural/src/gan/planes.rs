//! Pictures to tensors and back.

use crate::compute::{Compute, values};
use burn::tensor::Tensor;
use pareido_stimuli::field::Field;

/// A picture in a tensor's order: each pixel's channels lie together.
pub struct Interleaved<const CHANNELS: usize> {
    pub width: usize,
    pub height: usize,
    values: Vec<f32>,
}

impl<const CHANNELS: usize> Interleaved<CHANNELS> {
    /// Of the field's size.
    pub fn like(&Field { width, height, .. }: &Field, pixels: Vec<[f32; CHANNELS]>) -> Self {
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
        Field {
            width: self.width,
            height: self.height,
            values: self.pixels().iter().map(|pixel| pixel[channel]).collect(),
        }
    }
}

/// There is at least one picture, and all have one size.
pub fn batch<const CHANNELS: usize>(
    pictures: impl IntoIterator<Item = Interleaved<CHANNELS>>,
    compute: &Compute,
) -> Tensor<4> {
    let mut pictures = pictures.into_iter();
    let Interleaved { width, height, mut values } = pictures.next().expect("there is a picture");
    pictures.for_each(|picture| values.extend(picture.values));
    let count = values.len() / (height * width * CHANNELS);
    compute.tensor(values, [count, height, width, CHANNELS])
}

/// A batch of one picture.
pub fn to_tensor<const CHANNELS: usize>(channels: &[Field; CHANNELS], compute: &Compute) -> Tensor<4> {
    let pixels = (0..channels[0].values.len()).map(|at| channels.each_ref().map(|channel| channel.values[at]));
    batch([Interleaved::like(&channels[0], pixels.collect())], compute)
}

/// The channels of a batch of one picture.
pub fn from_tensor<const CHANNELS: usize>(tensor: Tensor<4>) -> [Field; CHANNELS] {
    let picture = Interleaved::<CHANNELS>::from_tensor(tensor);
    std::array::from_fn(|channel| picture.channel(channel))
}
