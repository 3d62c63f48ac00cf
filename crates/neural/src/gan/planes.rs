//! Pictures to tensors and back.

use crate::compute::{Compute, values};
use burn::tensor::Tensor;
use pareido_stimuli::field::Field;

/// A picture in a tensor's order: each pixel's channels lie together.
pub struct Interleaved<const CHANNELS: usize> {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[f32; CHANNELS]>,
}

impl<const CHANNELS: usize> Interleaved<CHANNELS> {
    fn of(channels: &[Field; CHANNELS]) -> Self {
        let Field { width, height, .. } = channels[0];
        let planes = channels.each_ref().map(|channel| &channel.values[..width * height]);
        Interleaved { width, height, pixels: (0..width * height).map(|at| planes.map(|plane| plane[at])).collect() }
    }

    /// From a batch of one picture.
    pub fn from_tensor(tensor: Tensor<4>) -> Self {
        let [_, height, width, _] = tensor.dims();
        Interleaved { width, height, pixels: values(tensor).as_chunks().0.into() }
    }
}

/// There is at least one picture, and all have one size.
pub fn batch<const CHANNELS: usize>(
    pictures: impl IntoIterator<Item = Interleaved<CHANNELS>>,
    compute: &Compute,
) -> Tensor<4> {
    let mut pictures = pictures.into_iter();
    let Interleaved { width, height, mut pixels } = pictures.next().expect("there is a picture");
    pictures.for_each(|picture| pixels.extend(picture.pixels));
    let shape = [pixels.len() / (width * height), height, width, CHANNELS];
    compute.tensor(pixels.into_flattened(), shape)
}

/// A batch of one picture.
pub fn to_tensor<const CHANNELS: usize>(channels: &[Field; CHANNELS], compute: &Compute) -> Tensor<4> {
    batch([Interleaved::of(channels)], compute)
}

/// The channels of a batch of one picture.
pub fn from_tensor<const CHANNELS: usize>(tensor: Tensor<4>) -> [Field; CHANNELS] {
    let Interleaved::<CHANNELS> { width, height, pixels } = Interleaved::from_tensor(tensor);
    std::array::from_fn(|channel| Field { width, height, values: pixels.iter().map(|pixel| pixel[channel]).collect() })
}
