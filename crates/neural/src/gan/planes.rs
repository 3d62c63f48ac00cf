//! Pictures to tensors and back.

use crate::compute::{Compute, values};
use burn::tensor::Tensor;
use pareido_stimuli::field::Field;

/// A batch of pictures of one size, each a list of channels.
pub fn to_tensor(pictures: &[impl AsRef<[Field]>], compute: &Compute) -> Tensor<4> {
    let first = pictures[0].as_ref();
    let (channels, Field { width, height, .. }) = (first.len(), &first[0]);
    let mut interleaved = vec![0.0; pictures.len() * height * width * channels];
    for (picture, pixels) in pictures.iter().zip(interleaved.chunks_exact_mut(height * width * channels)) {
        for (channel, plane) in picture.as_ref().iter().enumerate() {
            pixels.chunks_exact_mut(channels).zip(&plane.values).for_each(|(pixel, value)| pixel[channel] = *value);
        }
    }
    compute.tensor(interleaved, [pictures.len(), *height, *width, channels])
}

/// The channels of a batch of one picture.
pub fn from_tensor<const CHANNELS: usize>(tensor: Tensor<4>) -> [Field; CHANNELS] {
    let ([_, height, width, _], interleaved) = (tensor.dims(), values(tensor));
    let plane = |channel| interleaved.as_chunks::<CHANNELS>().0.iter().map(|pixel| pixel[channel]).collect();
    std::array::from_fn(|channel| Field { width, height, values: plane(channel) })
}
